"""The root schema, and the context, errors and pagination that all resolvers share."""
