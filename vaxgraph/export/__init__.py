"""Networks and tables for other programs."""
