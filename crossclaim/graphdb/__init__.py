"""Access Neo4j: the connection, the schema and all Cypher queries."""
