"""Cypher for documents, their discourse graphs, versions and duplicates."""
