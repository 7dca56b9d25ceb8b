"""GraphQL types and resolvers for the dictionary and definition paths."""
