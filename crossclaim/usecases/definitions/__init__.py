"""Definition paths, and loading and extending the dictionary."""
