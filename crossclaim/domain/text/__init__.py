"""Extraction of sentences, names, numbers, dates and negations from plain text."""
