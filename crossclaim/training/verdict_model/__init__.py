"""Training data and the training loop of the default verdict model."""
