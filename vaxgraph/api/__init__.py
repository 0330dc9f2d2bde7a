"""The read-only HTTP interface."""
