"""What each camp talks about: themes, concerns and brands."""

import polars as pl

from vaxgraph.core.colours import COLOURS
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.report import charts
from vaxgraph.report.charts import AMBER, HALF, PURPLE, SHARE_AXIS, axis, label, plain, values
from vaxgraph.report.findings import Findings
from vaxgraph.report.parts import Figure, Finding, Lacking, Panel, Part, Section
from vaxgraph.report.wording import ENOUGH, FEW, brand_name, decimal, listing, percent, spaced

_THEMES, _TOGETHER = "Themes by stance", "Themes that go together"
_CONCERNS, _BRANDS = "Concerns in anti tweets", "Stance by brand"
_SIDED = ("anti", "pro")
_FEWEST_WITH_THEME, _MOST_BRANDS = 10, 10
_CONCERN_WORDS = {
    "side-effect": "side effects",
    "ineffective": "it does not work",
    "rushed": "it was rushed",
    "pharma": "drug companies",
    "mandatory": "it is forced",
    "unnecessary": "it is not needed",
    "political": "politics",
    "conspiracy": "a conspiracy",
    "ingredients": "ingredients",
    "country": "its country of origin",
    "religious": "religion",
    "none": "no stated concern",
}


def section(found: Findings) -> Section:
    parts = [_themes(found), _correlations(found), _concerns(found), _brands(found)]
    findings = [*_theme_finding(found), *_concern_finding(found)]
    return Section("themes", "Themes", parts, findings, found.content.concerns.notes)


def _themes(found: Findings) -> Part:
    table = found.content.themes.filter(pl.col("stance_tweets") >= FEW)
    if not table["tweets"].sum():
        return Lacking(_THEMES, f"{FEW} tweets of one stance, and words of themes.toml in them")
    order = (
        table.group_by("theme")
        .agg(pl.max("share"))
        .sort("share", "theme", descending=[True, False])
    )
    rows = {theme: number for number, theme in enumerate(order["theme"])}
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": values(own["share"]),
            "y": [rows[theme] + (STANCES.index(name) - 1) / 6 for theme in own["theme"]],
            "marker": charts.marker(name, 9) | {"line": {"color": "white", "width": 1}},
            "cliponaxis": False,
            "customdata": own.select("tweets", "stance_tweets").rows(),
            "hovertemplate": "%{x:.1%} (%{customdata[0]:,} of %{customdata[1]:,})",
        }
        for name in STANCES
        if (own := table.filter(stance=name)).height
    ]
    down = charts.rows_axis([label(spaced(theme)) for theme in rows]) | {"showgrid": True}
    across = axis(showgrid=False, tickangle=0, nticks=5, **SHARE_AXIS)
    chart = charts.chart(traces, HALF, 21 * len(rows) + 40, True, xaxis=across, yaxis=down)
    caption = (
        "The share of each stance's tweets that hold a theme's keywords. A tweet may have "
        "several, and some themes belong to one stance."
    )
    return Panel.of(
        _THEMES,
        caption,
        Figure("themes", chart, found.content.themes),
        half=True,
        caveat=found.stance_caveat,
    )


def _correlations(found: Findings) -> Part:
    views = {}
    for stance in _SIDED:
        common = found.content.themes.filter(
            pl.col("stance_tweets") >= ENOUGH, pl.col("tweets") >= _FEWEST_WITH_THEME, stance=stance
        )
        if common.height > 1:
            table = found.content.correlations.filter(stance=stance)
            chart = _matrix(table, common["theme"].to_list())
            views[f"{stance.capitalize()} tweets"] = [
                Figure(f"theme-correlation-{stance}", chart, table)
            ]
    if not views:
        return Lacking(_TOGETHER, f"{ENOUGH} anti or pro tweets, with two common themes")
    caption = (
        "Purple pairs share a tweet more often than by chance, amber ones less (Pearson's r). "
        "Columns are numbered as the rows."
    )
    return Panel(_TOGETHER, caption, views, half=True, caveat=found.stance_caveat)


def _matrix(table: pl.DataFrame, themes: list[str]) -> charts.Chart:
    pairs = table.select("theme", "other", "correlation", "tweets").rows()
    known = {(later, first): (r, tweets) for first, later, r, tweets in pairs if r is not None}
    cells = [[known.get((row, column)) for column in themes] for row in themes]
    hover = [
        [
            f"{plain(spaced(row))}<br>{plain(spaced(column))}<br>r = {decimal(cell[0])}, "
            f"{cell[1]:,} tweets"
            if cell
            else ""
            for column, cell in zip(themes, line, strict=True)
        ]
        for row, line in zip(themes, cells, strict=True)
    ]
    strongest = max([abs(cell[0]) for line in cells for cell in line if cell] + [0.2])
    trace = charts.grid(
        [[cell and round(cell[0], 4) for cell in line] for line in cells],
        hover,
        zmin=-strongest,
        zmax=strongest,
        colorscale=[[0, AMBER], [0.5, "#f3f3f5"], [1, PURPLE]],
        colorbar={
            "thickness": 8,
            "len": 0.4,
            "x": 0.84,
            "y": 1,
            "yanchor": "top",
            "outlinewidth": 0,
        },
    )
    numbers = list(range(len(themes) - 1))
    across = axis(tickvals=numbers, ticktext=[n + 1 for n in numbers], showgrid=False, tickangle=0)
    down = charts.rows_axis([f"{label(spaced(name))}  {n}" for n, name in enumerate(themes, 1)])
    across["tickfont"] = {"size": 10}
    across["range"] = [-0.5, len(numbers) - 0.5]
    made = charts.chart([trace], HALF, 23 * len(themes) + 50, xaxis=across, yaxis=down)
    return made | {"pixelsPerTick": 14, "pixelsOfLabels": 220}


def _voiced(found: Findings) -> pl.DataFrame:
    return found.content.concerns.table.sort("tweets", "concern", descending=[True, False])


def _concerns(found: Findings) -> Part:
    table = _voiced(found)
    if (read := table["anti_tweets"][0] or 0) < FEW:
        return Lacking(
            _CONCERNS, f"{FEW} anti tweets in English, the one language that the model reads"
        )
    labels = [_CONCERN_WORDS[name] for name in table["concern"]]
    chart = charts.bars(labels, table["share"], list(map(percent, table["share"])), COLOURS["anti"])
    caption = (
        f"A model's guess at the reasons in {read:,} English tweets that are {found.read_as} anti. "
        "A tweet may give several."
    )
    return Panel.of(_CONCERNS, caption, Figure("concerns", chart, table), half=True)


def _brands(found: Findings) -> Part:
    table = found.content.brands.filter(pl.col("labelled") >= FEW).head(_MOST_BRANDS)
    if table.is_empty():
        return Lacking(_BRANDS, f"{FEW} tweets that name one vaccine of brands.toml")
    labels = [
        charts.with_size(brand_name(name), n) for name, n in table["brand", "labelled"].rows()
    ]
    figure = Figure("brands", charts.stacked_shares(labels, table), found.content.brands)
    caption = "The stance is towards vaccination, not towards the brand."
    return Panel.of(_BRANDS, caption, figure, half=True, caveat=found.stance_caveat)


def _theme_finding(found: Findings) -> list[Finding]:
    themes = found.content.themes.filter(pl.col("stance_tweets") >= ENOUGH, pl.col("tweets") >= FEW)
    themes = themes.sort("tweets", "theme", descending=[True, False])
    tops = (
        themes.filter(pl.col("stance").is_in(_SIDED)).unique("stance", keep="first").sort("stance")
    )
    if tops.is_empty():
        return []
    said = ", and ".join(
        f"“{spaced(theme)}” in tweets {found.read_as} {stance} ({percent(share)})"
        for stance, theme, share in tops["stance", "theme", "share"].rows()
    )
    doubt = "Themes are found by keywords, so one with a longer list is found more often."
    return [Finding(f"The leading theme is {said}.", doubt)]


def _concern_finding(found: Findings) -> list[Finding]:
    voiced = _voiced(found).filter(
        pl.col("concern") != "none", pl.col("anti_tweets") >= ENOUGH, pl.col("tweets") >= FEW
    )
    if voiced.is_empty():
        return []
    top = voiced.head(2)["concern", "share"].rows()
    named = listing(f"“{_CONCERN_WORDS[name]}” ({percent(share)})" for name, share in top)
    claim = (
        f"The commonest {'concerns appear' if len(top) > 1 else 'concern appears'} to be {named}."
    )
    doubt = (
        f"This is a model's guess, in the {voiced['anti_tweets'][0]:,} English tweets that are "
        f"{found.read_as} anti."
    )
    return [Finding(claim, doubt)]
