"""The teacher: one multilingual transformer, fine-tuned on all languages at once."""

from pathlib import Path

import polars as pl
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from training.mixture import targets
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance.encoder import fine_tune

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The words' vectors and the lowest layers stay as they are, which saves a quarter of the time.
FROZEN_LAYERS = 3
# The most tweets taken from a source, so that training takes about 40 minutes of one core.
_MOST = {
    **{"graded": 19_000, "model": 0, "cotfas": 1200, "zindi": 2500, "caves": 600},
    **{"invented": 1800, "background": 500, "spliced": 0, "other languages": 2000},
}


def train(tweets: pl.DataFrame, into: Path) -> None:
    place = pl.int_range(pl.len()).shuffle(seed=0).over("source")
    chosen = tweets.filter(place < pl.col("source").replace_strict(_MOST, default=len(tweets)))
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    model = AutoModelForSequenceClassification.from_pretrained(
        BASE, id2label=dict(enumerate(STANCES)), attention_probs_dropout_prob=0.0
    )
    model.bert.embeddings.requires_grad_(False)
    model.bert.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
    fine_tune(model, tokenizer, chosen["text"], targets(chosen), epochs=1, rate=1e-4)
    model.save_pretrained(into)
    tokenizer.save_pretrained(into)
