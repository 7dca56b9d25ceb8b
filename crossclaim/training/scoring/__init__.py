"""Metrics, and the evaluation runs that report them."""
