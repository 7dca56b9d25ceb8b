"""Checking a claim against supplied texts and stored documents."""
