"""Tables and networks of a slice, as files and as Python objects."""

TABLES = ("tweets", "users", "ties", "ids")
