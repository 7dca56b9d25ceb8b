"""Training of the `paper` configuration."""
