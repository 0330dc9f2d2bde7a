"""The slower stance model: the default and its teacher, a transformer, together.

Only what fine-tuning changed in the transformer ships. The rest comes from the hub, once.
"""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from vaxgraph.nlp.stance import DEFAULT_MODEL
from vaxgraph.nlp.stance.features import Floats
from vaxgraph.nlp.stance.own.transformer import require_extra
from vaxgraph.nlp.stance.shipped import ShippedModel

FOLDER = Path(__file__).parent
CHANGES = "changes.npz"
BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
COMMIT = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"


class ThoroughModel(ShippedModel):
    slow = True

    def __init__(self) -> None:
        super().__init__(FOLDER)
        self._default = ShippedModel(DEFAULT_MODEL)

    def check(self) -> None:
        """Fetch and load the transformer now, so that a failure changes nothing."""
        _teacher(self.fingerprint)

    def scores(self, texts: pl.DataFrame, lang: str) -> Floats:
        teacher = _teacher(self.fingerprint)
        from vaxgraph.nlp.stance import encoder

        return (encoder.scores(*teacher, texts["text"]) + self._default.scores(texts, lang)) / 2


def load_base() -> tuple[Any, Any, list[str]]:
    """Return the transformer as published, its tokenizer, and the names of its new head."""
    require_extra("The model thorough")
    from vaxgraph.nlp.stance.own.pretrained import Source

    return Source(BASE, COMMIT).load(num_labels=3, attention_probs_dropout_prob=0.0)


@lru_cache(maxsize=1)
def _teacher(fingerprint: str) -> tuple[Any, Any]:
    model, tokenizer, head = load_base()
    with np.load(FOLDER / CHANGES, allow_pickle=False) as changes:
        for name, weights in model.state_dict().items():
            if name in head:
                weights.zero_()
            if name in changes:
                weights += weights.new_tensor(changes[name] * changes[f"{name}.step"])
    return model, tokenizer
