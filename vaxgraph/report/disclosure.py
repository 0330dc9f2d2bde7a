"""What a report may say of people. All that could name one passes through here."""

from dataclasses import replace

import polars as pl

from vaxgraph.core.result import Result
from vaxgraph.pipeline.state import State
from vaxgraph.privacy import Pseudonyms, Words
from vaxgraph.queries import words

_SHOWN_AS = pl.coalesce("@" + pl.col("handle"), "user " + pl.col("user_id"))


class Disclosure:
    """Without pseudonyms the influencers are named, and still nobody else."""

    def __init__(self, state: State, pseudonyms: Pseudonyms | None) -> None:
        self.pseudonyms = pseudonyms
        self._words = pseudonyms.words if pseudonyms else Words(state)

    def result(self, result: Result) -> Result:
        return self.pseudonyms.result(result) if self.pseudonyms else result

    def note(self, text: str) -> str:
        return self.pseudonyms.note(text) if self.pseudonyms else text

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

    def counted_words(self, found: words.Words) -> words.Words:
        fit = self.fit(pl.concat([found.by_stance["word"], found.by_brand["word"]])).implode()
        by_stance, by_brand = (
            table.filter(pl.col("word").is_in(fit)) for table in (found.by_stance, found.by_brand)
        )
        return replace(found, by_stance=by_stance, by_brand=by_brand)
