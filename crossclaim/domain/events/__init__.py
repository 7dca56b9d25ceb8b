"""Event clustering, duplicate detection, summarization and the results of event queries."""
