"""Stance models that users train or bring, each of which is one folder."""

from pathlib import Path

from vaxgraph.nlp.stance.own.adapted import AdaptedModel
from vaxgraph.nlp.stance.own.card import ADAPTED, read_card
from vaxgraph.nlp.stance.own.transformer import TransformerModel


def open_model(folder: Path) -> AdaptedModel | TransformerModel:
    """Return the model in a folder. Its weights load at the first prediction."""
    card = read_card(folder)
    return (AdaptedModel if card.kind == ADAPTED else TransformerModel)(folder, card)
