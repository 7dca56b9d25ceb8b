"""GraphQL types and resolvers for events."""
