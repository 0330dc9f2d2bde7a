"""How often a model gave each label to tweets of each true stance, in its held-out test."""

import json
from dataclasses import dataclass
from typing import Any

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance import DEFAULT_MODEL, thorough
from vaxgraph.nlp.stance.shipped import CARD


@dataclass(frozen=True)
class Confusion:
    test: str
    counts: list[list[int]]  # a row for each true stance, a column for each label


def held_out(model: str) -> dict[str, Confusion]:
    """By language, from the first test on the card. Only the shipped models' cards have any."""
    cards = (
        json.loads((each / CARD).read_text("utf-8")) for each in (DEFAULT_MODEL, thorough.FOLDER)
    )
    languages: dict[str, Any] = next((c["languages"] for c in cards if c["name"] == model), {})
    found = {}
    for lang, entry in languages.items():
        test, scores = next(iter(entry["tests"].items()))
        table = scores["true_by_given"]
        found[lang] = Confusion(
            test, [[table[true][given] for given in STANCES] for true in STANCES]
        )
    return found
