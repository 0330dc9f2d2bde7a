"""Fill the report's template."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from vaxgraph.core.colours import COLOURS
from vaxgraph.privacy.prose import scrubbed
from vaxgraph.report import charts, parts
from vaxgraph.report.findings import Findings
from vaxgraph.report.parts import Lacking, Panel, Section
from vaxgraph.report.sections import (
    about,
    attention,
    emotion,
    people,
    stance,
    themes,
    topics,
    words,
)
from vaxgraph.report.wording import percent, printable


def _network(found: Findings) -> Section:
    if found.networks is None:
        needs = "a date: `vaxgraph report --split DATE`" if found.people else people.AUTHORS
        return Section("network", "Network", [Lacking("The network before and after", needs)])
    # It imports the comparison's libraries, which a report without one need not wait for.
    from vaxgraph.report.sections import network

    return network.section(found, found.networks)


_SECTIONS = (
    attention.section,
    stance.section,
    emotion.section,
    themes.section,
    words.section,
    topics.section,
    people.classes,
    people.influencers,
    _network,
    about.section,
)


def sections_of(findings: Findings) -> list[Section]:
    return [section(findings) for section in _SECTIONS]


def plotly_script() -> str:
    return (files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8")


def render(findings: Findings, sections: Sequence[Section]) -> str:
    """Return one HTML page that needs no network. The same findings give the same page."""
    own = (files("vaxgraph.report") / "templates" / "report.js").read_text("utf-8")
    return _template().render(
        found=findings,
        sections=sections,
        notes=_each_once(findings, sections),
        data={"pictures": parts.pictures(sections), "sheets": parts.sheets(sections)},
        scripts=[plotly_script(), own],
    )


def _each_once(findings: Findings, sections: Sequence[Section]) -> dict[str, list[str]]:
    """Many analyses bring the same note. It stays with the first section that has it."""
    first = dict.fromkeys(findings.warnings, "")
    for section in sections:
        for note in section.notes:
            first.setdefault(scrubbed(note) if findings.pseudonyms else note, section.name)
    return {each.name: [note for note in first if first[note] == each.name] for each in sections}


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("vaxgraph.report"),
        autoescape=True,
        finalize=_printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {
        "separators": (",", ":"),
        "allow_nan": False,
        "ensure_ascii": False,
    }
    environment.filters |= {"number": "{:,}".format, "percent": percent, "digest": _digest}
    environment.tests |= {
        "panel": lambda part: isinstance(part, Panel),
        "lacking": lambda part: isinstance(part, Lacking),
    }
    environment.globals |= {"charts": charts, "colours": COLOURS}
    return environment.get_template("report.html")


def _printable(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _digest(script: str) -> str:
    """Return the hash by which the page's security policy admits a script."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
