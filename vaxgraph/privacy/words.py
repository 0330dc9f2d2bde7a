"""Which words of a study's tweets are fit to publish."""

from functools import cached_property

import polars as pl

from vaxgraph.nlp.keywords import DEFAULT_BRANDS, DEFAULT_KEYWORDS
from vaxgraph.nlp.terms import read_toml
from vaxgraph.nlp.text import fold, words
from vaxgraph.pipeline.state import State

# What fewer people than this share can point to one of them.
FEWEST = 5

_BATCH = 50_000
# A lemma or stem is found by the words that start with it, unless it is so short that any may.
_SHORTEST_STEM = 4
_LINK_OR_ID = r"(?i)[@＠/]|\d{5}|\w\.\w|^(?:https?|www)$"


class Words:
    """It needs no key. Keep one for a state, as it reads the users' names only once."""

    def __init__(self, state: State) -> None:
        self._state = state

    def fit(self, candidates: pl.Series) -> pl.Series:
        """For each word or phrase, whether it can be published.

        It can if five authors wrote it and it holds no handle, name, link or id.
        """
        given = candidates.cast(pl.String)
        table = given.drop_nulls().unique().rename("given").to_frame()
        table = table.filter(~pl.col("given").str.contains(_LINK_OR_ID))
        table = table.with_columns(phrase=words(fold(table["given"])).list.join(" "))
        table = table.filter(pl.col("phrase") != "")
        whole = table.select("given", word=pl.col("phrase").str.replace_all(" ", ""))
        parts = table.select("given", word=pl.col("phrase").str.split(" ")).explode("word")
        pieces = pl.concat([whole, parts])
        naming = pieces.filter(pl.col("word").is_in(self._naming(pieces["word"]).implode()))
        table = table.join(naming, "given", "anti")
        table = table.filter(pl.col("phrase").is_in(self._shared(table["phrase"]).implode()))
        return given.is_in(table["given"].implode()).fill_null(False)

    def _naming(self, candidates: pl.Series) -> pl.Series:
        """Those that are a user's handle or id, or that are a name and no ordinary word."""
        candidates = candidates.unique()
        candidates = candidates.filter(~candidates.is_in(self._subject.implode()))
        wanted = candidates.implode()
        names = self._rare_names.filter(self._rare_names.is_in(wanted))
        handles = self._handles.filter(self._handles.is_in(wanted))
        return pl.concat([handles, names.filter(~names.is_in(self._in_lower_case(names)))])

    @cached_property
    def _tweets(self) -> int:
        return int(self._state.table("tweets").select(pl.len()).collect().item())

    @cached_property
    def _subject(self) -> pl.Series:
        """The words of our own lists. Every output names Pfizer, whoever has that handle."""
        terms = [
            term
            for path in (DEFAULT_KEYWORDS, DEFAULT_BRANDS)
            for groups in read_toml(path).values()
            for name, members in groups.items()
            for term in (name, *members)
            if not term.startswith("-")
        ]
        return words(fold(pl.Series(terms))).list.join("")

    @cached_property
    def _handles(self) -> pl.Series:
        users, former = self._state.table("users"), self._state.table("handles")
        known = pl.concat(
            [
                users.select("handle"),
                former.select("handle"),
                users.select(handle=pl.col("id").str.to_lowercase()),
            ]
        )
        bare = pl.col("handle").drop_nulls().str.replace_all(r"[\W_]+", "")
        return known.select(bare).collect().to_series()

    @cached_property
    def _rare_names(self) -> pl.Series:
        """The display names, their words and the words of handles, that few users have."""
        # An author without a handle has the id name:NAME, or name:NAME|DAY_JOINED.
        shown = pl.coalesce("name", pl.col("id").str.extract(r"name:([^|]+)")).alias("name")
        names = self._state.table("users").group_by(shown).len().drop_nulls().collect()
        parts = words(fold(names["name"]))
        of_handles = pl.col("handle").str.extract_all(r"\p{L}{4,}").list.unique()
        pieces = self._state.table("users").select(len=pl.lit(1, pl.UInt32), word=of_handles)
        borne = pl.concat(
            [
                pieces.explode("word").collect(),
                names.select("len", word=parts.list.unique()).explode("word"),
                names.select("len", word=parts.list.join("")).filter(parts.list.len() > 1),
            ]
        )
        counts = borne.group_by("word").agg(pl.sum("len"))
        return counts.filter(pl.col("len") < FEWEST, pl.col("word").str.contains(r"\p{L}"))["word"]

    def _in_lower_case(self, names: pl.Series) -> pl.Series:
        """Those that tweets mostly write without a capital, as they do no name. In one list."""
        cased = names.filter(names != names.str.to_uppercase())
        if cased.is_empty():
            return cased.implode()
        texts = self._state.table("tweets").filter(~pl.col("retweet")).select("text")
        # Chosen by the text, so that the order of loading does not matter.
        step = 1 + self._tweets // _BATCH
        word = pl.col("word")
        written = (
            texts.filter(pl.col("text").hash() % step == 0)
            .unique()
            .select(pl.col("text").str.replace_all("n['’]t", "nt"))
            .select(word=pl.col("text").str.extract_all(r"[@#/]?[\w.]*\w"))
            .explode("word")
            .group_by("word")
            .len()
            .group_by(lower=word.str.to_lowercase())
            .agg(lead=(pl.col("len") * (2 * (word == word.str.to_lowercase()) - 1)).sum())
            .filter(pl.col("lower").is_in(cased.implode()), pl.col("lead") >= FEWEST)
        )
        return written.collect(engine="streaming")["lower"].implode()

    def _shared(self, phrases: pl.Series) -> pl.Series:
        """Those that enough authors wrote. Most are settled by the first batch of tweets."""
        phrase = pl.col("phrase")
        end = pl.when(phrase.str.len_chars() < _SHORTEST_STEM).then(pl.lit(" "))
        sought = phrases.unique().rename("phrase").to_frame()
        sought = sought.with_columns(pattern=" " + phrase + end.fill_null(""))
        # A retweet repeats another author's words, so all retweets are one voice.
        voice = pl.when(~pl.col("retweet")).then(pl.coalesce("author_id", "folded")).hash()
        spaced = pl.format(" {} ", pl.col("folded").str.replace_all("_", " ", literal=True))
        tweets = self._state.tweets("relevance")
        seen = pl.DataFrame(schema={"pattern": pl.String, "voice": pl.UInt64})
        open_ = sought["pattern"]
        for start in range(0, self._tweets, _BATCH):
            if open_.is_empty():
                break
            found = spaced.str.extract_many(open_.implode(), overlapping=True)
            batch = tweets.slice(start, _BATCH).select(pattern=found, voice=voice).collect()
            seen = pl.concat([seen, batch.explode("pattern").drop_nulls()]).unique()
            enough = pl.len().over("pattern") >= FEWEST
            open_ = open_.filter(~open_.is_in(seen.filter(enough)["pattern"].implode()))
            seen = seen.filter(~enough)
        return sought.filter(~pl.col("pattern").is_in(open_.implode()))["phrase"]
