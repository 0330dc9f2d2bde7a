"""The topics that a report shows, in words that name nobody."""

import polars as pl

from vaxgraph.core.errors import NoDataError
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import WHOLE_SLICE
from vaxgraph.pipeline.summaries import factors, list_summaries
from vaxgraph.queries.context import Context
from vaxgraph.queries.topics import topic_list, topic_view
from vaxgraph.report.disclosure import Disclosure
from vaxgraph.report.findings import Topics

_NAMED_BY = 3
_WHOLE = Slice()


def gather_topics(context: Context, step: str, shown: Disclosure) -> Topics | None:
    try:
        listed = topic_list(context, _WHOLE)
    except NoDataError:
        return None
    model = context.topics.model
    summaries = list_summaries(context, _WHOLE).table
    table = (
        model.places.select("topic", "brand", "x", "y")
        .join(listed.table.select("topic", "size", "share", "words", "unassigned_share"), "topic")
        .join(summaries.select("topic", "factor", "factor_source", "summary", "kind"), "topic")
        .sort("topic")
    )
    generated = table.select(pl.when(kind="generated").then("summary")).to_series()
    said = shown.retold(generated.cast(pl.String))
    by_brand = factors(context, _WHOLE, by=WHOLE_SLICE)
    fit = shown.fit(table["words"].explode().drop_nulls()).implode()
    words = pl.col("words").list.filter(pl.element().is_in(fit))
    usual = words.list.head(_NAMED_BY).list.join(" ").replace("", "unnamed")
    own = [shown.note(model.names[n]) if n in model.names else None for n in table["topic"]]
    name = pl.coalesce(pl.Series(own, dtype=pl.String), usual).alias("name")

    def view(name: str) -> pl.DataFrame:
        return topic_view(context, _WHOLE, name, by=step).table.select(pl.exclude("name", "brand"))

    return Topics(
        model=shown.note(model.name),
        manifest=model.manifest,
        table=table.select(
            *("topic", "brand", name, "size", "share", words, "factor", "factor_source", said),
            *("unassigned_share", "x", "y"),
        ),
        withheld=table["summary"].count() - said.count(),
        factors=by_brand.table,
        factors_over_time=factors(context, _WHOLE, by=step).table,
        over_time=view("time"),
        by_stance=view("stance"),
        notes=tuple(map(shown.note, (*listed.notes, *by_brand.notes))),
    )
