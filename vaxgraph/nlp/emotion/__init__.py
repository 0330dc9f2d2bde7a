"""Happiness and anger of texts, from word ratings on a scale of 1 to 9."""

from functools import cache
from pathlib import Path

from vaxgraph.core.vocabulary import EMOTIONS
from vaxgraph.nlp.emotion.lexicon import Lexicon
from vaxgraph.nlp.emotion.second_pass import second_pass
from vaxgraph.nlp.emotion.shipped import shipped_ratings
from vaxgraph.nlp.emotion.user_file import read_ratings

__all__ = ["EMOTIONS", "Lexicon", "load_lexicon", "second_pass"]


def load_lexicon(path: Path | None = None) -> Lexicon:
    """Load a user's table of ratings or, with no path, our Persian and English ones."""
    return _shipped() if path is None else Lexicon(read_ratings(path))


@cache
def _shipped() -> Lexicon:
    return Lexicon(shipped_ratings())
