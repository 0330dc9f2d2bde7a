"""Neo4j over Bolt, whether the server is the local one or the user's own."""
