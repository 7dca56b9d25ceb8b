"""Training of the RST parser."""
