"""GraphQL types and resolvers for ingestion jobs and feeds."""
