"""The Python API of a store: a GraphQL client that loads no model."""
