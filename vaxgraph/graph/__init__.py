"""The graph's schema, and the two engines that hold it."""
