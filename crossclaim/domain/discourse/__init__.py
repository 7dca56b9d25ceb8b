"""A document's EDUs, RST tree and passages, and the lexical edges between documents."""
