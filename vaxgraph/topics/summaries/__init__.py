"""A short summary of each topic, quoted from its tweets or generated and checked against them."""

DEFAULT_GENERATOR = "facebook/bart-large-cnn"
SUMMARY_VIEWS = ("summaries", "tweets")
