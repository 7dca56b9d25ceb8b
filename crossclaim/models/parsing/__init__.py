"""The RST parser: EDU segmentation and tree building."""
