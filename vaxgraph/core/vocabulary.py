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
CLASSICAL_MODELS = ("tree", "boosting", "svm")
NETWORKS = ("lstm", "bilstm", "cnn", "tcn")
COMPARED_MODELS = (*CLASSICAL_MODELS, *NETWORKS, "default", "adapted")
MODEL_VIEWS = ("summary", "classes", "confusion", "folds")
FOLDS, EPOCHS, RATE = 5, 5, 5e-5
KEYWORD_VIEWS = ("matches", "share", "missing")
THEME_VIEWS = ("shares", "coverage", "correlation", "uncovered")
TOPIC_VIEWS = ("tweets", "words", "time", "stance", "map")
TOPIC_COMPARISONS = ("models", "candidates")
INTRUSION_TASKS = ("word", "topic")
INTRUSION_VIEWS = ("raters", "topics")
CLASS_STEPS = ("month", WHOLE_SLICE)
CLASS_VIEWS = ("shares", "tweets", "moves", "activity")
RANKINGS = ("degree", "in_degree", "out_degree", "interactions", "pagerank")
INFLUENCER_VIEWS = ("users", "classes")
USER_VIEWS = ("months", "ties")
COMMUNITY_VIEWS = ("communities", "users")
SIGNALS = ("text", "wording", "link", "hashtags")
COORDINATION_VIEWS = ("groups", "users", "pairs")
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
CONCERNS = (
    *("side-effect", "ineffective", "rushed", "pharma", "mandatory", "unnecessary"),
    *("political", "conspiracy", "ingredients", "country", "religious", "none"),
)
