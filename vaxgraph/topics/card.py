"""What a topic model says of itself."""

from dataclasses import dataclass

from vaxgraph.topics.recipe import Recipe


@dataclass(frozen=True)
class Trial:
    """One number of topics that was tried in one language."""

    lang: str
    topics: int
    c_v: float
    umass: float
    diversity: float
    perplexity: float | None
    chosen: bool


@dataclass(frozen=True)
class Card:
    """`texts` were given, `other_languages` of them got no model, and `fitted_on` were used.

    `c_v`, `umass` and `diversity` are of each topic's first ten words, on the texts fitted on.
    `perplexity` (LDA and GSDMM) and `agreement` (embedding topics: the share of `agreement_texts`
    that the encoder itself puts in the same topic) are measured on texts held out of the fit.
    """

    recipe: Recipe
    languages: tuple[str, ...]
    topics: int
    texts: int
    other_languages: int
    fitted_on: int
    c_v: float
    umass: float
    diversity: float
    perplexity: float | None
    agreement: float | None
    agreement_texts: int
    tried: tuple[Trial, ...]
    notes: tuple[str, ...]
