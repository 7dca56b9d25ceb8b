"""GraphQL types and resolvers for the store's status and change log."""
