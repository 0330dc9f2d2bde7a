"""Pseudonyms, and what may leave a study beside them."""

from vaxgraph.privacy.pseudonyms import Pseudonyms
from vaxgraph.privacy.words import Words

__all__ = ["Pseudonyms", "Words"]
