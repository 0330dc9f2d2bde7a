"""The settings that a topic model is fitted by."""

from dataclasses import dataclass

from vaxgraph.core.errors import InputError, require_choice, require_seed

METHODS = ("lda", "gsdmm", "embedding")
WEIGHTINGS = ("counts", "tfidf")
DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MOST_TOPICS = 500
SMALLEST_SAMPLE = 100


@dataclass(frozen=True)
class Recipe:
    """Each language is fitted apart, so every topic has one language.

    `topics` is their number in all, shared among the languages. Without it, C_v chooses a number
    from `fewest` to `most` for each language. `sample` is the most texts fitted on in a language.
    `weighting` is for LDA and GSDMM, and `encoder`, a hub name or a folder, for embedding topics.
    """

    method: str = "lda"
    topics: int | None = None
    fewest: int = 4
    most: int = 30
    weighting: str = "counts"
    encoder: str = DEFAULT_ENCODER
    sample: int = 20_000
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice("method", self.method, METHODS)
        require_choice("weighting", self.weighting, WEIGHTINGS)
        for number in (self.topics, self.fewest, self.most):
            if number is not None and not 2 <= number <= MOST_TOPICS:
                raise InputError(f"A model has from 2 to {MOST_TOPICS} topics, not {number}.")
        if self.fewest > self.most:
            raise InputError(
                f"The numbers of topics to try run from {self.fewest} down to {self.most}. "
                "Give the smaller one first."
            )
        if self.sample < SMALLEST_SAMPLE:
            raise InputError(
                f"A sample of {self.sample} texts is too small. Give {SMALLEST_SAMPLE} or more."
            )
        require_seed(self.seed)
