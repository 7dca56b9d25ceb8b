"""Read documents from files, streams and URLs, and write export formats."""
