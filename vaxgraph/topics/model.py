"""A fitted topic model. Opening one and assigning texts needs no extra."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from vaxgraph.core.errors import StudyError
from vaxgraph.nlp.text import fold
from vaxgraph.topics.card import Card
from vaxgraph.topics.coherence import TOP_WORDS, coherence
from vaxgraph.topics.tokens import Floats, Numbers
from vaxgraph.topics.vocabulary import Vocabulary
from vaxgraph.topics.weighing import MixedTopics, Topics, WholeTopics

FORMAT = 1
_TEXTS_AT_ONCE = 25_000
# Words times topics: what is weighed together then stays in the processor's cache.
_CELLS_AT_ONCE = 200_000


@dataclass(frozen=True)
class Part:
    """The model of one language."""

    vocabulary: Vocabulary
    topics: Topics


@dataclass(frozen=True, eq=False)
class TopicModel:
    """Topics are numbered from 0: language by language, and the largest first.

    `words` has `topic`, `rank` (from 1), `word` and `weight`; a topic's weights sum to 1.
    `places` has `topic`, `lang`, `x` and `y`. Each language has a map of its own.
    Methods take a table with `text` and `lang`; no text's result depends on another text.
    """

    card: Card
    words: pl.DataFrame
    places: pl.DataFrame
    parts: dict[str, Part]

    def assign(self, texts: pl.DataFrame) -> pl.DataFrame:
        """Return each text's main `topic` and its `weight` there; nulls if it has no known word."""
        topic = np.full(len(texts), -1, np.int32)
        weight = np.full(len(texts), np.nan, np.float32)
        for rows, numbers, weights in self._weigh(texts):
            topic[rows], weight[rows] = numbers[weights.argmax(axis=1)], weights.max(axis=1)
        return pl.DataFrame(
            {
                "topic": pl.Series(topic).replace(-1, None),
                "weight": pl.Series(weight).fill_nan(None),
            }
        )

    def weights(self, texts: pl.DataFrame) -> NDArray[np.float32]:
        """Return a row for each text and a column for each topic: it sums to 1, or is all 0."""
        found = np.zeros((len(texts), self.card.topics), np.float32)
        for rows, numbers, weights in self._weigh(texts):
            found[np.ix_(rows, numbers)] = weights
        return found

    def tokens(self, texts: pl.Series, lang: str) -> pl.Series:
        """Return the known words of texts in one language, spelt as in `words`."""
        vocabulary = self.parts[lang].vocabulary
        tokens = vocabulary.read(fold(texts))
        found = pl.DataFrame({"text": tokens.text, "word": vocabulary.words.gather(tokens.word)})
        every = pl.DataFrame({"text": np.arange(len(texts))})
        lists = every.join(
            found.group_by("text").agg("word"), "text", "left", maintain_order="left"
        )
        return lists["word"].fill_null([])

    def coherence(self, texts: pl.DataFrame) -> pl.DataFrame:
        """Return `topic`, `c_v` and `umass` on the given texts, to compare models on the same."""
        best = self.words.filter(pl.col("rank") <= TOP_WORDS)
        named = self.places.join(best.group_by("topic").agg("word"), "topic").sort("topic")
        scores = [
            own.select("topic").hstack(
                coherence(own["word"].to_list(), self.tokens(texts.filter(lang=lang)["text"], lang))
            )
            for (lang,), own in named.group_by("lang", maintain_order=True)
        ]
        return pl.concat(scores)

    def save(self, folder: Path) -> None:
        """Write the model's files: words and numbers, and no text."""
        folder.mkdir(parents=True, exist_ok=True)
        self.words.write_parquet(folder / "words.parquet")
        self.places.write_parquet(folder / "places.parquet")
        for lang, part in self.parts.items():
            part.vocabulary.forms.write_parquet(folder / f"{lang}.parquet")
            np.savez_compressed(folder / f"{lang}.npz", **vars(part.topics))
        card = msgspec.json.encode({"format": FORMAT, "card": self.card})
        (folder / "model.json").write_bytes(msgspec.json.format(card))

    @staticmethod
    def load(folder: Path) -> "TopicModel":
        """Open what `save` wrote."""
        try:
            stored = msgspec.json.decode((folder / "model.json").read_bytes())
            if stored["format"] > FORMAT:
                raise StudyError(f"A newer vaxgraph made the topics in {folder}. Upgrade to it.")
            card = msgspec.convert(stored["card"], Card)
            kind = MixedTopics if card.recipe.method == "lda" else WholeTopics
            parts = {}
            for lang in card.languages:
                with np.load(folder / f"{lang}.npz") as arrays:
                    parts[lang] = Part(Vocabulary(_table(folder, lang)), kind(**arrays))
            return TopicModel(card, _table(folder, "words"), _table(folder, "places"), parts)
        except _DAMAGE as error:
            raise StudyError(
                f"The topic model in {folder} is missing or damaged ({error}). "
                "Restore the folder, or fit the topics again."
            ) from error

    def _weigh(self, texts: pl.DataFrame) -> Iterator[tuple[Numbers, Numbers, Floats]]:
        """Yield some rows, their language's topics, and their weights in those."""
        for lang, part in self.parts.items():
            numbers = self.places.filter(lang=lang)["topic"].to_numpy()
            own = (texts["lang"].cast(pl.String) == lang).arg_true().to_numpy()
            for start in range(0, len(own), _TEXTS_AT_ONCE):
                rows = own[start : start + _TEXTS_AT_ONCE]
                counts = part.vocabulary.read(fold(texts["text"].gather(rows))).counts()
                worded = np.flatnonzero(np.diff(counts.indptr))
                batch = counts.indptr[worded].astype(np.int64) * len(numbers) // _CELLS_AT_ONCE
                for some in np.split(worded, np.flatnonzero(np.diff(batch)) + 1):
                    if len(some):
                        yield rows[some], numbers, part.topics.weights(counts[some])


load = TopicModel.load
_DAMAGE = (
    OSError,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    msgspec.MsgspecError,
    zipfile.BadZipFile,
    pl.exceptions.PolarsError,
)


def _table(folder: Path, name: str) -> pl.DataFrame:
    return pl.read_parquet(folder / f"{name}.parquet", glob=False)
