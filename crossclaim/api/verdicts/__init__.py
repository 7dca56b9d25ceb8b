"""GraphQL types for verdicts."""
