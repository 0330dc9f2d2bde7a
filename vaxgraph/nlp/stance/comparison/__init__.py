"""The classifiers and the preprocessing that published studies compared."""
