"""The GraphQL schema and its HTTP server."""
