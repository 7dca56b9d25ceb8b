"""Benchmarks that measure Crossclaim against baselines. See `python -m benchmarks --help`."""
