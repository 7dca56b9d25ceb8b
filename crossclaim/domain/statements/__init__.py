"""Passages with their speakers, and the relations between passages of different documents."""
