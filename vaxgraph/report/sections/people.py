"""The classes of authors, and each month's influencers."""

from typing import Any

import polars as pl

from vaxgraph.core.colours import COLOURS
from vaxgraph.core.vocabulary import CLASSES, STANCES
from vaxgraph.report import charts
from vaxgraph.report.charts import HALF, INK, PURPLE, SHARE_AXIS, Trace, axis, values
from vaxgraph.report.findings import Findings, People
from vaxgraph.report.parts import Figure, Finding, Lacking, Panel, Part, Section, Table
from vaxgraph.report.wording import ENOUGH, FEW, listing, percent, period_name

AUTHORS = "files that name each tweet's author"
_CLASSES, _PACE, _MOVES = "Classes of authors", "Tweets per author", "Moves between classes"
_RANKED = "Classes of the influencers"


def classes(found: Findings) -> Section:
    people = found.people
    if people is None or not people.classes.table["users"].sum():
        needs = AUTHORS if people is None else "a tweet about vaccines by a known author"
        return Section("classes", "Authors", [Lacking(_CLASSES, needs)])
    parts = [_shares(found, people), _pace(found, people), _moves(found, people)]
    return Section("classes", "Authors", parts, _class_finding(found, people), people.classes.notes)


def influencers(found: Findings) -> Section:
    people = found.people
    if people is None or people.ranking.table.is_empty():
        needs = AUTHORS if people is None else "a tweet about vaccines that addresses another user"
        return Section("influencers", "Influencers", [Lacking("Influencers by month", needs)])
    table = people.ranked_classes
    bars = [_bars(name, table[name]) | {"hovertemplate": "%{y}"} for name in _present(table)]
    chart = found.timeline.chart(
        bars, "month", 190, legend=True, barmode="stack", yaxis=axis("Influencers", nticks=5)
    )
    caption = (
        "The users, up to 40 a month, who are tied to the most others, by the class of their own "
        "tweets in that month. An unclassified user had none with a stance."
    )
    figure = Figure("influencer-classes", chart, table)
    parts: list[Part] = [
        Panel.of(_RANKED, caption, figure, caveat=found.stance_caveat),
        _ranking(found, people),
    ]
    return Section(
        "influencers", "Influencers", parts, _rank_finding(found, people), people.ranking.notes
    )


def class_words(found: Findings) -> dict[str, str]:
    return {name: f"{found.read_as} {name}" for name in CLASSES} | {CLASSES[-1]: CLASSES[-1]}


def _present(table: pl.DataFrame) -> list[str]:
    return [name for name in CLASSES if table[name].sum()]


def _bars(name: str, heights: pl.Series) -> Trace:
    return {"type": "bar", "name": name, "y": values(heights), "marker": {"color": COLOURS[name]}}


def _shares(found: Findings, people: People) -> Panel:
    table = people.classes.table
    widths = [0.8 if (users or 0) >= FEW else 0.25 for users in table["users"]]
    bars = [
        _bars(name, table[f"{name}_share"])
        | {
            "width": widths,
            "customdata": table.select(name, "users").rows(),
            "hovertemplate": "%{y:.1%} (%{customdata[0]:,} of %{customdata[1]:,})",
        }
        for name in _present(table)
    ]
    shares = axis("Share of authors", range=[0, 1], **SHARE_AXIS)
    chart = found.timeline.chart(bars, "month", 250, legend=True, barmode="stack", yaxis=shares)
    caption = (
        "An author's class comes from the stances of their tweets in that month. Wrong labels "
        f"alone make busy authors look mixed. A thin bar rests on fewer than {FEW} authors."
    )
    return Panel.of(_CLASSES, caption, Figure("classes", chart, table), caveat=found.stance_caveat)


def _pace(found: Findings, people: People) -> Part:
    table = people.tweets_per_user
    steady = table.select("class", pl.when(pl.col("users") >= FEW).then("tweets_per_user"))
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "y": values(own),
            "line": {"color": COLOURS[name], "width": 2},
            "marker": charts.marker(name, 5),
            "hovertemplate": "%{y:.2f}",
        }
        for name in STANCES
        if (own := steady.filter(pl.col("class") == name)["tweets_per_user"]).count()
    ]
    if not traces:
        return Lacking(_PACE, f"a month with {FEW} authors of one class")
    down = axis(rangemode="tozero")
    chart = found.timeline.chart(traces, "month", 240, width=HALF, legend=True, yaxis=down)
    caption = f"Mean tweets about vaccines in a month, for classes of {FEW} authors or more."
    return Panel.of(
        _PACE,
        caption,
        Figure("tweets-per-author", chart, table),
        half=True,
        caveat=found.stance_caveat,
    )


def _moves(found: Findings, people: People) -> Part:
    moves = people.moves.filter(pl.sum("users").over("was") >= FEW)
    if moves.is_empty():
        return Lacking(_MOVES, f"{FEW} authors of one class who tweet again in the next month")
    rows, columns = ([name for name in CLASSES if name in moves[end]] for end in ("was", "became"))
    known = {(was, became): (share, users) for was, became, users, share in moves.rows()}
    cells = [[known.get((row, column), (0.0, 0)) for column in columns] for row in rows]
    trace = charts.grid(
        [[round(share, 4) for share, _ in line] for line in cells],
        [[f"{users:,} moves" for _, users in line] for line in cells],
        text=[[percent(share) for share, _ in line] for line in cells],
        texttemplate="%{text}",
        textfont={"size": 12},
        zmin=0,
        zmax=1,
        colorscale=[[0, "#f6f4f9"], [1, PURPLE]],
        showscale=False,
    )
    across = axis(
        "Class in the next month",
        tickvals=list(range(len(columns))),
        ticktext=columns,
        tickfont={"color": INK},
        showgrid=False,
    )
    chart = charts.chart(
        [trace], HALF, 50 * len(rows) + 66, xaxis=across, yaxis=charts.rows_axis(rows)
    )
    caption = (
        "Where each row's authors were a month later, if they tweeted again. One wrong label can "
        "move an author, so a move need not be a change of mind."
    )
    return Panel.of(
        _MOVES,
        caption,
        Figure("class-moves", chart, people.moves),
        half=True,
        caveat=found.stance_caveat,
    )


def _ranking(found: Findings, people: People) -> Table:
    table, words = people.ranking.table, class_words(found)
    months = people.ranked_classes["month"].to_list()
    lists: list[dict[str, Any]] = [
        {
            "place": months.index(own["month"][0]),
            "name": period_name(own["month"][0], found.settings.dates),
            "degrees": own["degree"].sum(),
            "users": own.with_columns(said=pl.col("class").replace(words)).to_dicts(),
        }
        for own in table.partition_by("month")
    ]
    caption = (
        "Degree counts partners in either direction, so it also rewards addressing many people. A "
        "class rests on one month's tweets, often only a few. It can be wrong, and it is no "
        "finding about what a person believes."
    )
    shown = {"months": lists, "first": max(lists, key=lambda month: month["degrees"])["place"]}
    data = table.rename({"class": "estimated_class"})
    return Table("influencers", "Influencers by month", caption, data, shown, "influencers")


def _class_finding(found: Findings, people: People) -> list[Finding]:
    whole = people.overall.row(0, named=True)
    if whole["users"] - whole["unclassified"] < ENOUGH:
        return []
    order = sorted(_present(people.overall), key=lambda name: -whole[name])
    shares = listing(f"{percent(whole[f'{name}_share'])} {name}" for name in order)
    authors = f"{whole['users']:,} authors"
    claim = f"By the labels of all their tweets about vaccines, {authors} come out as {shares}."
    doubt = (
        "This takes the whole study at once, and the figures take each month apart. A class says "
        "how someone's tweets were labelled, not what they believe."
    )
    doubt += " The model's errors alone make busy authors look mixed." * found.guessed
    return [Finding(claim, doubt)]


def _rank_finding(found: Findings, people: People) -> list[Finding]:
    ranking, places = people.ranking.table, people.ranked_classes.select(CLASSES).sum()
    if ranking.height < FEW or ranking["interactions"].sum() < ENOUGH:
        return []
    anti, pro, none = (
        percent(places[name][0] / ranking.height) for name in ("anti", "pro", CLASSES[-1])
    )
    claim = (
        f"Users {found.read_as} pro hold {pro} of the {ranking.height:,} places among the monthly "
        f"influencers, and users {found.read_as} anti hold {anti}."
    )
    doubt = (
        f"{none[0].upper()}{none[1:]} go to users with no class in that month. A place counts "
        "partners in conversation, which is not the power to persuade."
    )
    return [Finding(claim, doubt)]
