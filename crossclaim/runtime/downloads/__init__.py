"""Pinned downloads: Neo4j, WordNet and the pretrained models."""
