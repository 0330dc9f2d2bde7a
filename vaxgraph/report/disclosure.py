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

    def in_order(self, users: pl.DataFrame) -> pl.DataFrame:
        """The most active first. Under pseudonyms, the order of real ids must not show."""
        key = self.pseudonyms.names(users["user_id"]) if self.pseudonyms else users["user_id"]
        return users.sort("interactions", pl.lit(key), descending=[True, False])

    def fit(self, candidates: pl.Series) -> pl.Series:
        """Those of the words that can be published."""
        return candidates.filter(self._words.fit(candidates))

    def retold(self, summaries: pl.Series) -> pl.Series:
        """Null in place of each that names someone or shares a run of words with any tweet."""
        given = summaries.drop_nulls().unique()
        if given.is_empty():
            return summaries
        fit = set(self.fit(pl.Series(" ".join(given).split(), dtype=pl.String)))
        runs = {
            summary: _runs(own)
            for summary, own in zip(given, text.words(text.fold(given)).to_list(), strict=True)
            if own and fit.issuperset(summary.split())
        }
        quoted = self._in_tweets(set[str]().union(*runs.values()))
        safe = [summary for summary, own in runs.items() if quoted.isdisjoint(own)]
        return summaries.set(~summaries.is_in(safe).fill_null(False), None)

    def _in_tweets(self, runs: set[str]) -> set[str]:
        if not runs:
            return runs
        spaced = pl.col("folded").str.replace_all("_", " ", literal=True)
        found = self._state.tweets("relevance").select(
            run=spaced.str.extract_many(sorted(runs), overlapping=True)
        )
        return set(found.explode("run").drop_nulls().unique().collect(engine="streaming")["run"])

    def counted_words(self, found: words.Words) -> words.Words:
        fit = self.fit(pl.concat([found.by_stance["word"], found.by_brand["word"]])).implode()
        by_stance, by_brand = (
            table.filter(pl.col("word").is_in(fit)) for table in (found.by_stance, found.by_brand)
        )
        return replace(found, by_stance=by_stance, by_brand=by_brand)


def _runs(own: list[str]) -> set[str]:
    starts = range(max(len(own) - _QUOTATION, 0) + 1)
    return {" ".join(own[at : at + _QUOTATION]) for at in starts}
