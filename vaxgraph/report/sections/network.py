"""The network before and after the split, and whether it changed."""

from typing import Any

import numpy as np
import polars as pl

from vaxgraph.core.colours import COLOURS
from vaxgraph.core.vocabulary import CLASSES, STANCES
from vaxgraph.queries.layout import RADIUS
from vaxgraph.queries.verdicts.decide import CHANGED, GRADUAL, TOO_LITTLE
from vaxgraph.report import charts
from vaxgraph.report.charts import HALF, INK, PURPLE, Chart, Trace, axis, plain, values
from vaxgraph.report.findings import SIDES, Drawing, Findings, Networks
from vaxgraph.report.parts import Cells, Figure, Finding, Lacking, Panel, Part, Section, Table
from vaxgraph.report.sections.people import class_words
from vaxgraph.report.timeline import mark_split
from vaxgraph.report.wording import ENOUGH, count, decimal, listing

_TITLE = "The network before and after"
_ACROSS = "#7d8595"
# Each measure's title and number of decimals, and what a rise and a fall in it mean.
_MEASURES = {
    "in_degree": ("Mean in-degree", 2, "had more ties each", "had fewer ties each"),
    "density": ("Density", 3, "", ""),
    "clustering": ("Clustering", 3, "formed tighter circles", "formed looser circles"),
    "path_length": ("Path length", 2, "were further apart", "were closer together"),
    "homophily": ("Homophily", 3, "kept more to their own stance", "kept less to their own stance"),
}
_MEANINGS = (
    "In-degree is ties per user, density the share of possible ties that exist, and clustering how "
    "often a user's partners are tied. Path length counts steps between users. Homophily is 0 if "
    "classes mix by chance and 1 in closed camps."
)


def section(found: Findings, networks: Networks) -> Section:
    table = networks.comparison.table
    parts = [
        _pictures(found, networks),
        _measures(table),
        _verdicts(table),
        *_blocks(found, networks),
    ]
    return Section("network", "Network", parts, _findings(found, table), networks.comparison.notes)


def _pictures(found: Findings, networks: Networks) -> Part:
    sizes = networks.comparison.table.row(0, named=True)
    figures = [
        Figure(
            f"network-{side}",
            picture(drawing, class_words(found)),
            _listed(drawing),
            f"{side.capitalize()}: "
            + " to ".join(
                found.day(sizes[f"{side}_{end}"], short=True) for end in ("first", "last")
            ),
        )
        for side, drawing in networks.drawings.items()
        if drawing.users.height
    ]
    if not figures:
        return Lacking(_TITLE, "users who mention or reply to each other, above the threshold")
    caption = (
        f"Each dot is a user with at least {count(sizes['threshold'], 'interaction')}, coloured by "
        "class and sized by interactions within the period. Each period is laid out afresh, so "
        f"places cannot be compared."
    )
    if not all(drawing.complete for drawing in networks.drawings.values()):
        caption += (
            " Only the most active users and strongest ties are drawn. The measures count all."
        )
    return Panel(
        f"{_TITLE} {found.split_name}",
        caption,
        {"": figures},
        controls="search",
        caveat=found.stance_caveat,
    )


def picture(drawing: Drawing, words: dict[str, str]) -> Chart:
    """Users as dots, sized by their interactions, and each tied pair as one line."""
    users = drawing.users.with_row_index("node").with_columns(
        size=(4 + 18 * (pl.col("interactions") / pl.max("interactions")).sqrt()).round(1)
    )
    # Reversed, so that the most active users are drawn last, on top.
    dots = [
        _dots(users.filter(pl.col("class") == name).reverse(), name, words[name])
        for name in CLASSES
    ]
    hidden = {"visible": False, "range": [-1.06 * RADIUS, 1.06 * RADIUS]}
    made = charts.chart(
        [*_lines(drawing), *(trace for trace in dots if trace["x"])],
        HALF,
        HALF - 30,
        legend=True,
        margin={"l": 0, "r": 0, "t": 34, "b": 0},
        hovermode="closest",
        xaxis=hidden,
        yaxis={**hidden, "scaleanchor": "x"},
    )
    graph = users.select("user", "x", "y").to_dict(as_series=False)
    return made | {"scaled": True, "graph": graph | {"pairs": drawing.pairs["a", "b"].rows()}}


def _lines(drawing: Drawing) -> list[Trace]:
    """The ties within each stance in its colour, and all others in grey."""
    pairs, places = drawing.pairs, drawing.users["x", "y"].to_numpy()
    first, second = (drawing.users["class"].gather(pairs[end]) for end in "ab")
    within = {COLOURS[name]: (first == name) & (second == name) for name in STANCES}
    groups = {_ACROSS: (first != second) | ~first.is_in(STANCES), **within}
    opacity = round(float(np.clip(10 / np.sqrt(pairs.height + 1), 0.06, 0.6)), 2)
    traces = []
    for colour, chosen in groups.items():
        ends = places[pairs.filter(chosen)["a", "b"].to_numpy()]
        x, y = ([v for pair in ends[..., n].tolist() for v in (*pair, None)] for n in (0, 1))
        red, green, blue = bytes.fromhex(colour[1:])
        line = {"color": f"rgba({red},{green},{blue},{opacity})", "width": 0.7, "simplify": False}
        style = {"mode": "lines", "line": line, "hoverinfo": "skip", "showlegend": False}
        traces.append({"type": "scatter", "x": x, "y": y, **style})
    return traces


def _dots(users: pl.DataFrame, name: str, said: str) -> Trace:
    outline = {"opacity": 1, "line": {"color": "white", "width": 0.7}}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": users["x"].to_list(),
        "y": users["y"].to_list(),
        "customdata": users["node"].to_list(),
        "hovertext": [
            f"<b>{plain(user or 'Unnamed user')}</b><br>{said}<br>{count(n, 'interaction')}"
            for user, n in users["user", "interactions"].rows()
        ],
        "hoverinfo": "text",
        "marker": charts.marker(name) | outline | {"size": users["size"].to_list()},
    }


def _listed(drawing: Drawing) -> pl.DataFrame:
    """A row for each dot, with the later dots that it is tied to."""
    ties = drawing.pairs.group_by(node="a").agg(tied_to=pl.col("b").sort().cast(pl.String))
    users = drawing.users.rename({"class": "estimated_class"}).with_row_index("node")
    return users.join(ties, "node", "left", maintain_order="left")


def _measures(table: pl.DataFrame) -> Table:
    sizes = table.row(0, named=True)
    rows = [
        [name.capitalize(), *(f"{sizes[f'{side}_{name}']:,}" for side in SIDES)]
        for name in ("days", "users", "ties")
    ]
    for name, *both in table["measure", *SIDES].rows():
        title, places, *_ = _MEASURES[name]
        rows.append([title, *(decimal(value, places) for value in both)])
    caption = (
        f"A description, not a test: a period's length or volume alone moves these. {_MEANINGS}"
    )
    remarks = table.drop_nulls("note")["measure", "note"].rows()
    below = [f"{_MEASURES[name][0]}, {note}." for name, note in remarks]
    cells = Cells(["", "Before", "After"], rows, numbers=2, below=below)
    data = table["measure", "before", "after", "note"]
    return Table("network-measures", "Five measures", caption, data, cells, half=True)


def _verdicts(table: pl.DataFrame) -> Table:
    caption = (
        "A test for a step at the split. It holds only for a date that was chosen before looking."
    )
    rows, said = [], set()
    for measure, verdict, sentence in table["measure", "verdict", "sentence"].rows():
        # Several measures often lack the same thing, which is then said once.
        reason, _, rest = sentence.partition("; in equal windows")
        again = verdict == TOO_LITTLE and reason.rstrip(".") in said
        said.add(reason.rstrip("."))
        short = "For the same reason." + f" In equal windows{rest}" * bool(rest)
        rows.append((_MEASURES[measure][0], verdict, short if again else sentence))
    return Table("verdicts", "Did it change?", caption, table, rows, "verdicts", half=True)


def _blocks(found: Findings, networks: Networks) -> list[Panel]:
    figures = [
        Figure(
            f"blocks-{own['measure'][0]}", _series(found, own), own, own["tested"][0].capitalize()
        )
        for own in networks.blocks.partition_by("measure")
    ]
    caption = (
        "Each dot is a block of days with all its users, so the values are not the table's. The "
        "line is the fitted trend and step."
    )
    return [Panel.of("The series behind the verdicts", caption, *figures)] if figures else []


def _series(found: Findings, blocks: pl.DataFrame) -> Chart:
    before, fitted = blocks.filter(side="before").height, values(blocks["fitted"])
    places: list[Any] = list(range(blocks.height))
    firsts, lasts = (
        [found.day(day, short=True) for day in blocks[end]] for end in ("first", "last")
    )
    dots = {
        "type": "scatter",
        "mode": "markers",
        "y": values(blocks["value"]),
        "marker": {"color": INK, "size": 6},
        "customdata": list(zip(firsts, lasts, blocks["interactions"], strict=True)),
        "hovertemplate": "%{customdata[0]} to %{customdata[1]}<br>%{y:.3~r}, from "
        "%{customdata[2]:,} interactions<extra></extra>",
    }
    fit = {
        "type": "scatter",
        "mode": "lines",
        "x": [*places[:before], None, *places[before:]],
        "y": [*fitted[:before], None, *fitted[before:]],
        "line": {"color": PURPLE, "width": 2},
        "hoverinfo": "skip",
    }
    ticks = [before // 2, (before + blocks.height) // 2]
    across = axis(
        tickvals=ticks, ticktext=[firsts[n] for n in ticks], showgrid=False, ticks="outside"
    )
    made = charts.chart([fit, dots], HALF, 150, xaxis=across, yaxis=axis(nticks=4))
    mark_split(made, before - 0.5, "split")
    return made


def _findings(found: Findings, table: pl.DataFrame) -> list[Finding]:
    # Density takes the verdict of in-degree.
    rows = table.filter(pl.col("measure") != "density").to_dicts()
    tested = [row for row in rows if row["verdict"] != TOO_LITTLE]
    if not tested:
        claim = (
            f"There is too little data to tell whether the network changed at {found.split_name}."
        )
        doubt = "The test needs an unbroken run of busy days or weeks on each side of the date."
        return [Finding(claim, doubt)] if found.held["relevant"] >= ENOUGH else []
    if changed := [row for row in tested if row["verdict"] == CHANGED]:
        what = listing(
            str(_MEASURES[row["measure"]][2 if row["step"] > 0 else 3]) for row in changed
        )
        doubt = " ".join(row["sentence"] for row in changed)
        if found.guessed and changed[-1]["measure"] == "homophily":
            doubt += " The stances are a model's guesses."
        return [Finding(f"From about {found.split_name}, users {what}.", doubt)]
    names = listing(_MEASURES[row["measure"]][0].lower() for row in tested)
    doubts = [f"Tested were {names}. That does not mean that nothing changed."]
    doubts += [row["sentence"] for row in tested if row["verdict"] == GRADUAL]
    claim = f"No sudden change in the network was detected at {found.split_name}."
    return [Finding(claim, " ".join(doubts))]
