"""Implement the use cases that all interfaces share."""
