"""Cypher for the definition graph."""
