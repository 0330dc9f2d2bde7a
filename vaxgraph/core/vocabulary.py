"""The fixed names that files, the graph and the outputs share."""

STANCES = ("anti", "neutral", "pro")
CLASSES = (*STANCES, "mixed", "unclassified")
TIE_KINDS = ("mention", "reply", "retweet", "quote")
DEFAULT_TIES = ("mention", "reply")
CALENDARS = ("gregorian", "solar-hijri")
STEPS = ("day", "ten-days", "month")
EMOTIONS = ("happiness", "anger")
SERIES_KINDS = ("total", "count", "level")
WHOLE_SLICE = "all"
SAMPLE_KINDS = ("random", "informative")
LABEL_VIEWS = ("raters", "samples", "tweets")
KEYWORD_VIEWS = ("matches", "share", "missing")
THEME_VIEWS = ("shares", "coverage", "correlation", "uncovered")
MEASURES = ("in_degree", "density", "clustering", "path_length", "homophily")
BLOCK_DAYS = (28, 14, 7, 1)
COMPARE_VIEWS = (
    "verdicts",
    "blocks",
    "periods",
    "mixing",
    "equal",
    "same-users",
    "other-dates",
    "robustness",
    "top",
)
