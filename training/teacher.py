"""The teacher: one multilingual transformer, fine-tuned on all languages at once."""

from pathlib import Path

import numpy as np
import polars as pl
import torch
from scipy.special import softmax

from training.mixture import targets
from vaxgraph.nlp.stance import encoder, thorough
from vaxgraph.nlp.stance.features import Floats
from vaxgraph.nlp.stance.own.pretrained import Source

# The words' vectors and the lowest layers stay as they are, which saves a quarter of the time.
FROZEN_LAYERS = 3
# The most tweets taken from a source, so that training takes about 40 minutes of one core.
_MOST = {
    **{"graded": 19_000, "model": 0, "cotfas": 1200, "zindi": 2500, "caves": 600},
    **{"written": 2900, "invented": 1800, "background": 500, "spliced": 0, "other languages": 2000},
}
# A matrix's changes are rounded to this share of their spread, which takes about three bits each.
_STEP = 0.6


def train(tweets: pl.DataFrame, into: Path) -> None:
    place = pl.int_range(pl.len()).shuffle(seed=0).over("source")
    chosen = tweets.filter(place < pl.col("source").replace_strict(_MOST, default=len(tweets)))
    torch.manual_seed(0)
    model, tokenizer, _ = thorough.load_base()
    model.bert.embeddings.requires_grad_(False)
    model.bert.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
    encoder.fine_tune(model, tokenizer, chosen["text"], targets(chosen), epochs=1, rate=1e-4)
    model.save_pretrained(into)
    tokenizer.save_pretrained(into)


def label(folder: Path, texts: pl.Series) -> Floats:
    """Return each text's probability of each stance."""
    return softmax(encoder.scores(*Source(str(folder)).load_trained(), texts), axis=1)


def ship(folder: Path) -> None:
    """Store how the teacher differs from the transformer that it was made from."""
    base, _, head = thorough.load_base()
    before, changes = base.state_dict(), {}
    for name, after in Source(str(folder)).load_trained()[0].state_dict().items():
        change = (after if name in head else after - before[name]).cpu().numpy()
        if change.any():
            finest = np.abs(change).max() / 127
            step = finest if name in head or change.ndim == 1 else max(finest, _STEP * change.std())
            changes[name] = np.rint(change / step).astype(np.int8)
            changes[f"{name}.step"] = np.float32(step)
    np.savez_compressed(thorough.FOLDER / thorough.CHANGES, **changes)
