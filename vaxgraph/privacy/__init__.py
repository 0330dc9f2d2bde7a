"""Pseudonyms, and what may leave a study beside them."""
