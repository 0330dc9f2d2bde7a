"""The fixed names that files, the graph and the outputs share."""

STANCES = ("anti", "neutral", "pro")
CLASSES = (*STANCES, "mixed", "unclassified")
TIE_KINDS = ("mention", "reply", "retweet", "quote")
DEFAULT_TIES = ("mention", "reply")
