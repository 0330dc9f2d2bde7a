"""The words that a topic model knows in one language, and reading texts by them."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from vaxgraph.nlp.text import fold, normalise, number_items
from vaxgraph.topics.lemmas import lemmas
from vaxgraph.topics.tokens import Tokens

_MOST_WORDS = 100_000
# A word must be in 15 texts, or in one of every 500 where that is fewer, and in no more than half.
_RAREST, _TEXTS_FOR_EACH = 15, 500
_COMMONEST_SHARE = 0.5
# A lemma stands for its forms unless people hardly write it: "effect", but "vaccinated".
_LEMMA_SHARE = 0.15


@dataclass(frozen=True)
class Vocabulary:
    """`forms` has a row for each folded `form`, with the `number` and spelling of its `word`."""

    forms: pl.DataFrame

    @classmethod
    def learn(cls, texts: pl.Series, folded: pl.Series, lang: str) -> tuple[Self, list[str]]:
        """Return the vocabulary of some texts, and the words left out for being in most of them."""
        rarest = min(max(len(texts) // _TEXTS_FOR_EACH, 2), _RAREST)
        chunks, codes = number_items(folded.str.split(" "))
        plain = codes.explode().drop_nulls().value_counts(name="uses")
        whole = chunks.gather(plain.filter(pl.col("uses") >= rarest).to_series())
        uses = (
            pl.DataFrame({"chunk": codes})
            .with_row_index("text")
            .explode("chunk")
            .drop_nulls()
            .select("text", form=pl.lit(_forms(chunks, whole)).gather("chunk"))
            .explode("form")
        )
        forms = (
            uses.group_by("form")
            .len("uses")
            .filter(pl.col("form").str.contains(r"^[\p{L}\p{M}]{2,}$"))
            .join(_spellings(texts), on="form", how="left")
            .with_columns(pl.col("spelling").fill_null(pl.col("form")))
            .sort("uses", "form", descending=[True, False])
        )
        forms = forms.with_columns(lemma=lemmas(forms, lang)).drop_nulls("lemma")
        spelling = pl.col("spelling")
        usual = (pl.col("form") == pl.col("lemma")) & (
            pl.col("uses") >= _LEMMA_SHARE * pl.col("uses").sum()
        )
        words = (
            uses.join(forms.select("form", "lemma"), on="form")
            .group_by("lemma")
            .agg(texts=pl.col("text").n_unique())
            .join(
                forms.group_by("lemma").agg(
                    word=pl.coalesce(spelling.filter(usual).first(), spelling.first())
                ),
                on="lemma",
            )
            .sort("texts", "lemma", descending=[True, False])
        )
        common = pl.col("texts") > _COMMONEST_SHARE * len(texts)
        kept = words.filter(~common, pl.col("texts") >= rarest).head(_MOST_WORDS)
        table = forms.join(kept.with_row_index("number"), on="lemma")
        vocabulary = cls(table.select("form", "number", "word").sort("form"))
        return vocabulary, words.filter(common)["word"].to_list()

    @property
    def words(self) -> pl.Series:
        """The spellings, in the order of their numbers: the commonest word first."""
        return self.forms.unique("number").sort("number")["word"]

    def read(self, folded: pl.Series) -> Tokens:
        """Return the known words of folded texts."""
        chunks, codes = number_items(folded.fill_null("").str.split(" "))
        known = self.forms["form"]
        number = pl.element().replace_strict(known, self.forms["number"], default=None)
        numbers = _forms(chunks, known).list.eval(number).list.drop_nulls()
        in_texts = Tokens.from_lists(codes, len(chunks))
        in_chunks = Tokens.from_lists(
            numbers.gather(in_texts.word), self.forms["number"].n_unique()
        )
        return Tokens(in_texts.text[in_chunks.text], in_chunks.word, len(folded), in_chunks.words)


def _forms(chunks: pl.Series, whole: pl.Series) -> pl.Series:
    """Split each hashtag into its words, unless it is one of the `whole` words: #AstraZeneca."""
    joined = chunks.str.replace_all("_", "", literal=True)
    return joined.zip_with(joined.is_in(whole.implode()), chunks).str.split("_")


def _spellings(texts: pl.Series) -> pl.DataFrame:
    """Return how each folded form is most often written: folding drops half-spaces and marks."""
    written = (
        pl.select(spelling=normalise(pl.lit(texts.filter(texts.str.contains(r"\p{Arabic}")))))
        .select(pl.col("spelling").str.extract_all(r"[\p{Arabic}&&\p{L}]+(?:\u200c\p{L}+)*"))
        .explode("spelling")
        .drop_nulls()
        .group_by("spelling")
        .len()
        .sort("len", "spelling", descending=[True, False])
    )
    folded = written.select("spelling", form=fold(written["spelling"]))
    return folded.unique("form", keep="first", maintain_order=True)
