"""Cypher for events, their members and the relations between their statements."""
