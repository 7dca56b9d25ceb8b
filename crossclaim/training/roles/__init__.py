"""Role labels for glosses: the seed, its corrections, the test set, and the tagger's trainer."""
