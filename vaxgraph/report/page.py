"""Fill the report's template."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

import jinja2
import polars as pl

from vaxgraph.core.colours import COLOURS
from vaxgraph.core.vocabulary import CLASSES, STANCES
from vaxgraph.report import series, style
from vaxgraph.report.blocks import draw_blocks
from vaxgraph.report.findings import Findings
from vaxgraph.report.months import Months
from vaxgraph.report.network import draw_network

_SIDES = ("before", "after")
# Each measure's title, meaning and number of decimals.
_MEASURES = {
    "in_degree": ("Mean in-degree", "Ties per user", 2),
    "density": ("Density", "Share of the possible ties that exist", 3),
    "clustering": ("Clustering", "How often a user's partners are tied to each other", 3),
    "path_length": ("Path length", "Mean steps between users who are connected", 2),
    "homophily": ("Homophily", "Ties within a class: 0 is chance, 1 is closed camps", 3),
}


def render(findings: Findings) -> str:
    """Return the report as one HTML page that needs no network.

    The same findings give the same page. It names the influencers and nobody else.
    """
    months = Months.of(findings)
    figures = {"stance": series.stance_chart(findings.stance.table, months)}
    if findings.classes is not None:
        figures["classes"] = series.class_chart(findings.classes.table, months)
    rankings: dict[str, list[dict[str, Any]]] = {}
    if findings.influencers is not None and findings.influencers.table.height:
        figures["influencers"] = series.influencer_chart(findings.influencers.table, months)
        rankings = _rankings(findings.influencers.table)
    names = {user["user_id"]: user["label"] for users in rankings.values() for user in users}
    periods = dict(zip(_SIDES, findings.networks, strict=True)) if findings.networks else {}
    drawings = {
        side: draw_network(network, names)
        for side, network in periods.items()
        if network.users.height
    }
    figures |= {side: drawing.figure for side, drawing in drawings.items()}
    scripts = [
        (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8"),
        (files("vaxgraph.report") / "templates" / "report.js").read_text(encoding="utf-8"),
    ]
    return _template().render(
        findings=findings,
        status=findings.status.table.row(0, named=True),
        months=months,
        figures=figures,
        rankings=rankings,
        busiest=max(rankings, key=lambda m: sum(u["degree"] for u in rankings[m]), default=None),
        periods=periods,
        drawings=drawings,
        block_charts=draw_blocks(findings.blocks.table) if findings.blocks else {},
        scripts=scripts,
    )


def _rankings(table: pl.DataFrame) -> dict[str, list[dict[str, Any]]]:
    rankings: dict[str, list[dict[str, Any]]] = {}
    for user in table.sort("month", "rank").iter_rows(named=True):
        user["label"] = style.user_label(user["user_id"], user["handle"])
        rankings.setdefault(user["month"], []).append(user)
    return rankings


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("vaxgraph.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {
        "number": "{:,}".format,
        "percent": "{:.1%}".format,
        "decimal": _decimal,
        "digest": _digest,
    }
    environment.globals |= {
        "style": style,
        "colours": COLOURS,
        "STANCES": STANCES,
        "CLASSES": CLASSES,
        "MEASURES": _MEASURES,
        "FEW": series.FEW,
    }
    return environment.get_template("report.html")


def _decimal(value: float, places: int) -> str:
    """Round, but never show a small value as zero.

    >>> _decimal(0.10712, 3), _decimal(0.000214, 3), _decimal(0.0, 2), _decimal(-0.097, 3)
    ('0.107', '0.00021', '0.00', '−0.097')
    """
    text = f"{value:.2g}" if 0 < abs(value) < 10**-places else f"{value:.{places}f}"
    return text.replace("-", "\N{MINUS SIGN}")


def _digest(script: str) -> str:
    """Return the hash by which the page's security policy admits a script."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
