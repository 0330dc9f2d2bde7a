"""How often a model gave each label to tweets of each true stance, in its held-out test."""

import json
from dataclasses import dataclass

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance import DEFAULT_MODEL
from vaxgraph.nlp.stance.shipped import CARD


@dataclass(frozen=True)
class Confusion:
    test: str
    counts: list[list[int]]  # a row for each true stance, a column for each label


def held_out(model: str) -> dict[str, Confusion]:
    """By language, from the first test on the card. Only the shipped model's card has any."""
    card = json.loads((DEFAULT_MODEL / CARD).read_text("utf-8"))
    found = {}
    for lang, entry in card["languages"].items() if model == card["name"] else ():
        test, scores = next(iter(entry["tests"].items()))
        table = scores["true_by_given"]
        found[lang] = Confusion(
            test, [[table[true][given] for given in STANCES] for true in STANCES]
        )
    return found
