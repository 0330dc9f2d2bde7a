"""What a report may say of people. All that could name one passes through here."""

from dataclasses import replace

import polars as pl

from vaxgraph.core.result import Result
from vaxgraph.nlp import text
from vaxgraph.pipeline.state import State
from vaxgraph.privacy import Pseudonyms, Words
from vaxgraph.queries import words

# With this many words in a row, a search can find the tweet.
_QUOTATION = 4
_SHOWN_AS = pl.coalesce("@" + pl.col("handle"), "user " + pl.col("user_id"))


class Disclosure:
    """Without pseudonyms the influencers are named, and still nobody else."""

    def __init__(self, state: State, pseudonyms: Pseudonyms | None) -> None:
        self.pseudonyms, self._state = pseudonyms, state
        self._words = pseudonyms.words if pseudonyms else Words(state)

    def result(self, result: Result) -> Result:
        return self.pseudonyms.result(result) if self.pseudonyms else result

    def note(self, note: str) -> str:
        return self.pseudonyms.note(note) if self.pseudonyms else note

    def ranking(self, influencers: Result) -> Result:
        """The influencers, with `user` in place of the id and the handle."""
        shown = self.result(influencers)
        user = pl.col("user_id") if self.pseudonyms else _SHOWN_AS
        rest = pl.exclude("month", "rank", "user_id", "handle")
        return replace(shown, table=shown.table.select("month", "rank", user.alias("user"), rest))

    def names(self, influencers: pl.DataFrame) -> pl.DataFrame:
        """Each influencer's `user_id`, and the `user` that stands for it."""
        users = influencers.select("user_id", "handle").unique()
        user = self.pseudonyms.names(users["user_id"]) if self.pseudonyms else _SHOWN_AS
        return users.select("user_id", user=user)

    def fit(self, candidates: pl.Series) -> pl.Series:
        """Those of the words that can be published."""
        return candidates.filter(self._words.fit(candidates))

    def retold(self, summary: str | None) -> str | None:
        """A summary, unless it names someone or shares a run of words with any tweet."""
        if summary is None or not self._words.fit(pl.Series(summary.split())).all():
            return None
        own = text.words(text.fold(pl.Series([summary])))[0].to_list()
        runs = [
            " ".join(own[at : at + _QUOTATION]) for at in range(max(len(own) - _QUOTATION, 0) + 1)
        ]
        quotes = pl.col("folded").str.replace_all("_", " ", literal=True).str.contains_any(runs)
        return (
            None
            if self._state.tweets("relevance").select(quotes.any()).collect().item()
            else summary
        )

    def counted_words(self, found: words.Words) -> words.Words:
        fit = self.fit(pl.concat([found.by_stance["word"], found.by_brand["word"]])).implode()
        by_stance, by_brand = (
            table.filter(pl.col("word").is_in(fit)) for table in (found.by_stance, found.by_brand)
        )
        return replace(found, by_stance=by_stance, by_brand=by_brand)
