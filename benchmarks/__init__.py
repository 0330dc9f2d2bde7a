"""Timings of the product and its peers. docs/benchmarks.md has the commands and the figures."""
