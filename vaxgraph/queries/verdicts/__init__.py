"""Whether a network changed at a date. Pure functions of arrays, which a simulation can feed."""
