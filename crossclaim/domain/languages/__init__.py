"""Per-language data: the word lists in `data/`, and the names that Unicode's CLDR provides."""
