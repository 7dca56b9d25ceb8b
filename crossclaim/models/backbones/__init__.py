"""The pretrained models, and their devices, precision and batching."""
