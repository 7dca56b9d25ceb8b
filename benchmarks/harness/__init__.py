"""Timing, corpora and synthetic stores that the benchmarks share."""
