"""The definition graph: WordNet, role labelling and distributional navigation."""
