"""The three factors behind attitudes to vaccines, one of which each topic belongs to."""

FACTORS = ("vaccine", "health-system", "personal")
FACTOR_VIEWS = ("shares", "topics")
SUGGESTED, CHOSEN = "suggested", "chosen"
