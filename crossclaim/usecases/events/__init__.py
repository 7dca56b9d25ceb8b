"""Searching, querying and editing events."""
