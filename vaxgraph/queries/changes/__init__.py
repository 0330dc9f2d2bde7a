"""The tables of `compare`: a study's tweets in, descriptions and verdicts out."""
