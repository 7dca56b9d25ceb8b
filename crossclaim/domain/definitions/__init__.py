"""Synsets of the definition graph, and the justifications that are built from them."""
