"""A document's path from the job queue to the store."""
