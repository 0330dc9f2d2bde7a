"""Accounts that repeatedly post the same thing within seconds of each other."""
