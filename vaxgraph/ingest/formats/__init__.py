"""What is particular to each export format."""
