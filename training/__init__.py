"""Remakes the models that ship with vaxgraph."""
