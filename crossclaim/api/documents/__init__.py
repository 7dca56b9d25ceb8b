"""GraphQL types for documents and their discourse graphs."""
