"""The three factors that topics belong to, by brand and over time."""

import polars as pl

from vaxgraph.queries.factors import EVERY_BRAND
from vaxgraph.report import charts
from vaxgraph.report.charts import PURPLE, SHARE_AXIS, axis, values
from vaxgraph.report.findings import Findings, Topics
from vaxgraph.report.parts import Figure, Lacking, Panel, Part
from vaxgraph.report.wording import FEW, brand_name
from vaxgraph.topics.factors import FACTORS, SUGGESTED

_TITLE = "Factors behind the topics"
_COLOURS = dict(zip(FACTORS, (PURPLE, "#e3a62b", "#b4bccb"), strict=True))
_MOST_BRANDS = 6


def panel(found: Findings, topics: Topics) -> Part:
    counts = topics.factors.filter(pl.col("out_of") >= FEW)
    if counts.is_empty():
        return Lacking(_TITLE, f"{FEW} tweets whose topic has a factor: `vaxgraph topics factor`")
    wide = (
        counts.pivot("factor", index=["brand", "out_of"], values="tweets")
        .with_columns((pl.col(FACTORS) / pl.col("out_of")).name.suffix("_share"))
        .sort("out_of", "brand", descending=[True, False])
        .head(_MOST_BRANDS)
    )
    names = ["All tweets" if name == EVERY_BRAND else brand_name(name) for name in wide["brand"]]
    labels = list(map(charts.with_size, names, wide["out_of"]))
    figures = [
        Figure(
            "factors", charts.stacked_shares(labels, wide, _COLOURS), topics.factors, "By brand"
        ),
        _over_time(found, topics.factors_over_time.filter(brand=wide["brand"][0]), names[0]),
    ]
    caption = (
        "Whether a tweet's topic is the vaccine itself, the health system, or personal and social "
        "circumstances."
    )
    if SUGGESTED in topics.table["factor_source"]:
        caption += " A factor that was only suggested by a topic's words is often wrong."
    return Panel.of(_TITLE, caption, *figures)


def _over_time(found: Findings, table: pl.DataFrame, name: str) -> Figure:
    steady = table.with_columns(pl.when(pl.col("out_of") >= FEW).then("share"))
    bars = [
        {
            "type": "bar",
            "name": factor,
            "y": values(steady.filter(factor=factor)["share"]),
            "marker": {"color": colour},
            "hovertemplate": "%{y:.1%}",
        }
        for factor, colour in _COLOURS.items()
    ]
    shares, step = axis(range=[0, 1], **SHARE_AXIS), found.timeline.steps[0]
    chart = found.timeline.chart(bars, step, 226, legend=True, barmode="stack", yaxis=shares)
    return Figure("factors-over-time", chart, table, f"{name}, over time")
