"""A study's results with keyed names for users, and without all else that identifies anyone."""

import secrets
from dataclasses import replace
from functools import cached_property
from typing import Self

import polars as pl

from vaxgraph.core.result import Layout, Result
from vaxgraph.core.vocabulary import CLASSES
from vaxgraph.graph.schema import ATTRIBUTE_PREFIX
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.secret import KEY_BYTES, ensure_key, stored_key
from vaxgraph.pipeline.state import State
from vaxgraph.privacy.keyed import Keyed
from vaxgraph.privacy.order import reordered
from vaxgraph.privacy.policy import ID_OF_HANDLE, Rule, rule_for
from vaxgraph.privacy.prose import WITHHELD, scrubbed
from vaxgraph.privacy.words import FEWEST, Words
from vaxgraph.queries.word_shift import OTHERS

_PASSING_KEY = secrets.token_bytes(KEY_BYTES)
_PASSING = (
    "This study has no key yet, so these pseudonyms last only as long as this process. "
    "`vaxgraph export` or `report` with --pseudonyms makes one."
)
_NO_RATER = r"^\d+ people$|^people$|^asked models$"


class Pseudonyms:
    """Keep one for as long as the state: it remembers what it has read of the users."""

    def __init__(self, key: bytes, state: State, notes: tuple[str, ...] = ()) -> None:
        self._keyed, self._state, self._notes = Keyed(key), state, notes
        self.words = Words(state)

    @classmethod
    def of(cls, folder: StudyFolder, state: State, *, may_write: bool = True) -> Self:
        """A study without a key gets one, or without `may_write` borrows this process's."""
        key = ensure_key(folder.path) if may_write else stored_key(folder.path)
        return cls(key, state) if key else cls(_PASSING_KEY, state, (_PASSING,))

    def names(self, user_ids: pl.Series) -> pl.Series:
        return self._keyed.names(user_ids, "u")

    def user_id(self, pseudonym: str) -> str | None:
        """None for all but a pseudonym. Whoever may look up a handle can tell who is who."""
        names, ids = self._directory
        place = int(names.search_sorted(pl.Series([pseudonym]))[0])
        return str(ids[place]) if place < len(names) and names[place] == pseudonym else None

    def note(self, text: str) -> str:
        # A note on a topic gives its name in brackets, and that may be words of the tweets.
        for name in self._topics:
            if f"({name})" in text:
                text = text.replace(f"({name})", f"({self._topic_names(pl.Series([name]))[0]})")
        return scrubbed(text)

    def result(self, result: Result) -> Result:
        table = self.table(result.table)
        return Result(
            table,
            (*map(self.note, result.notes), *self._notes),
            tuple(name for name in result.constants if name in table),
            result.layout and self._layout(result.layout, table.columns),
        )

    def table(self, given: pl.DataFrame) -> pl.DataFrame:
        """Treat each column by its rule in `policy`, and sort the rows anew."""
        schema = given.schema
        rules = {name: rule_for(name, schema) or Rule.DROP for name in schema}
        if "month" in schema and "created_at" in schema:
            rules["created_at"] = Rule.DROP
        ids = [name for name, rule in rules.items() if rule == Rule.USER]
        columns = {name: self.names(given[name]) for name in ids}
        for name, rule in rules.items():
            if rule == Rule.HANDLE:
                columns[name] = columns[ID_OF_HANDLE[name]]
            elif rule not in (Rule.USER, Rule.DROP):
                columns[name] = self._column(given[name], rule)
        table = pl.DataFrame(
            {
                "month" if rules[name] == Rule.MONTH else name: columns[name]
                for name in schema
                if name in columns
            }
        )
        return reordered(table, schema, rules)

    def _column(self, column: pl.Series, rule: Rule) -> pl.Series:
        match rule:
            case Rule.NAMED:
                return self._named(column)
            case Rule.RATER:
                return self._keyed.names(column, "rater")
            case Rule.RATERS:
                return self._raters(column)
            case Rule.VALUE:
                shown = column.is_in(self._common_values.implode())
                return column.zip_with(shown.fill_null(True), self._keyed.names(column, "group"))
            case Rule.COMMUNITY:
                return self._keyed.shuffled(column)
            case Rule.WORDS:
                return self._words(column)
            case Rule.TOPIC:
                return self._topic_names(column)
            case Rule.PROSE:
                texts = column.drop_nulls().unique()
                return column.replace(texts, pl.Series(map(self.note, texts), dtype=pl.String))
            case Rule.DAY | Rule.MONTH:
                return self._coarse(column, rule)
            case Rule.ROUNDED:
                return column.round()
        return column

    def _named(self, lists: pl.Series) -> pl.Series:
        known = self._among_users(lists.explode().drop_nulls().unique().to_list())
        name = pl.element().replace_strict(known, default=None, return_dtype=pl.String)
        return lists.list.eval(name.drop_nulls().sort())

    def _raters(self, pairs: pl.Series) -> pl.Series:
        lists = pairs.str.split(" and ")
        raters = lists.explode().drop_nulls().unique()
        raters = raters.filter(~raters.str.contains(_NO_RATER))
        names = self._keyed.names(raters.str.strip_suffix(" (a model)"), "rater")
        return lists.list.eval(pl.element().replace(raters, names)).list.join(" and ")

    def _words(self, column: pl.Series) -> pl.Series:
        if column.dtype == pl.List:
            every = column.explode()
            fit = every.filter(self.words.fit(every)).implode()
            return column.list.eval(pl.element().filter(pl.element().is_in(fit)))
        shown = self.words.fit(column) | column.is_null() | column.eq_missing(OTHERS)
        return column.set(~shown, WITHHELD)

    def _topic_names(self, names: pl.Series) -> pl.Series:
        own = names.is_in([name for name, typed in self._topics.items() if typed])
        made = self._words(names.str.split(" ")).list.join(" ").replace("", WITHHELD)
        return names.replace({name: scrubbed(name) for name in self._topics}).zip_with(own, made)

    def _coarse(self, column: pl.Series, rule: Rule) -> pl.Series:
        dates = self._state.plan.settings.dates
        if column.dtype == pl.String:
            return column.str.head(len("YYYY-MM" if rule == Rule.MONTH else "YYYY-MM-DD"))
        if column.dtype == pl.Datetime:
            column = column.to_frame().select(dates.day_of(pl.first())).to_series()
        if rule == Rule.DAY:
            return column
        months = dates.periods(column.drop_nulls().unique(), "month")
        return column.replace_strict(
            months["day"], months["period"], default=None, return_dtype=pl.String
        )

    def _layout(self, layout: Layout, kept: list[str]) -> Layout:
        def left(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(name for name in names if name in kept)

        heading = self.table(pl.DataFrame(layout.heading, strict=False)).to_dict(as_series=False)
        return replace(
            layout,
            heading=heading,
            columns=left(layout.columns),
            prose=left(layout.prose),
            named_by=left(layout.named_by),
        )

    def _among_users(self, words: list[str]) -> dict[str, str]:
        """The pseudonym of each word that is an id or, failing that, one user's handle."""
        wanted = pl.Series(words, dtype=pl.String).implode()
        users, former = self._state.table("users"), self._state.table("handles")
        senses = [
            table.select("id", word=name, sense=sense).filter(pl.col("word").is_in(wanted))
            for sense, (table, name) in enumerate(
                [(users, "id"), (users, "handle"), (former, "handle")]
            )
        ]
        found = pl.concat(senses).collect().unique()
        found = found.filter(pl.col("sense") == pl.col("sense").min().over("word"))
        names = self.names(found["id"]).set(found["word"].is_duplicated(), WITHHELD)
        return dict(zip(found["word"], names, strict=True))

    @cached_property
    def _topics(self) -> dict[str, bool]:
        """Each topic's name, and whether the user typed it."""
        if (topics := self._state.topics()) is None:
            return {}
        return {name: name in topics.model.names.values() for name in topics.model.topics["name"]}

    @cached_property
    def _directory(self) -> tuple[pl.Series, pl.Series]:
        users = self._state.table("users").select("id").collect()
        users = users.with_columns(name=self.names(users["id"])).sort("name")
        return users["name"], users["id"]

    @cached_property
    def _common_values(self) -> pl.Series:
        """The attribute values that enough users have, and that repeat none of their profiles."""
        users = self._state.table("users")
        ours = pl.Series("value", [*CLASSES, "true", "false"])
        names = [name for name in users.collect_schema() if name.startswith(ATTRIBUTE_PREFIX)]
        if not names:
            return ours
        fields = ["id", "handle", "name", "bio", "location", "url"]
        value = pl.col("value").str.to_lowercase().str.strip_prefix("@")
        repeats = pl.any_horizontal(pl.col(fields).str.to_lowercase().eq_missing(value))
        common = (
            users.unpivot(names, index=fields)
            .drop_nulls("value")
            .group_by("variable", "value")
            .agg(fit=(pl.len() >= FEWEST) & ~repeats.any())
            .group_by("value")
            .agg(pl.col("fit").all())
            .filter("fit", ~pl.col("value").str.contains(r"://|^@|\d{6}"))
        )
        return pl.concat([ours, common.collect()["value"]])
