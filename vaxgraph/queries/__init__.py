"""The analyses: Cypher that selects and counts, and code that measures."""
