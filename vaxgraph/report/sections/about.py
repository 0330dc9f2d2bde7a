"""The quality of the data, the settings, and a paragraph on the methods."""

import polars as pl

from vaxgraph.core.vocabulary import DEFAULT_TIES
from vaxgraph.report.findings import Findings
from vaxgraph.report.methods import methods
from vaxgraph.report.parts import Cells, Section, Table
from vaxgraph.report.wording import LANGUAGES, percent

_MOST_LANGUAGES, _RAREST = 4, 0.001


def section(found: Findings) -> Section:
    paragraph = methods(found)
    parts = [
        _listing("data-quality", "Data quality", _quality(found)),
        _listing("settings", "Settings and versions", _settings(found)),
        Table(
            "methods",
            "Methods, for a paper",
            "Written from this study's settings. Add how the tweets were collected.",
            pl.DataFrame({"methods": [paragraph]}),
            paragraph,
            "methods",
        ),
    ]
    return Section("about", "Data and methods", parts, notes=found.status.notes)


def _listing(name: str, title: str, rows: dict[str, str]) -> Table:
    table = pl.DataFrame({"name": list(rows), "value": list(rows.values())})
    return Table(name, title, "", table, Cells((), table.rows()), half=True)


def _quality(found: Findings) -> dict[str, str]:
    held = found.held
    languages = found.stances.sources.group_by("lang").agg(pl.sum("tweets"))
    languages = languages.sort("tweets", "lang", descending=[True, False])
    total = int(languages["tweets"].sum())
    spoken = [
        f"{LANGUAGES.get(lang, lang or 'unknown')} {percent(tweets / total)}"
        for lang, tweets in languages.head(_MOST_LANGUAGES).rows()
        if tweets >= _RAREST * total
    ]
    shares = {
        "Retweets": "retweet_share",
        "Texts that are cut off": "cut_off_share",
        "Tweets without an author": "no_author_share",
        "Tweets in a language that the model lacks": "no_model_share",
    }
    counts = {
        "Files": "files",
        "Rejected rows": "rejected",
        "Tweets known only from inside others": "referenced",
        "Days without data": "days_without_data",
        "Longest gap, in days": "longest_gap_days",
        "Months without data": "months_without_data",
    }
    return {
        "Languages of the tweets about vaccines": ", ".join(spoken) or "none",
        **{name: percent(held[key] or 0) for name, key in shares.items()},
        **{name: f"{held[key]:,}" for name, key in counts.items()},
    }


def _settings(found: Findings) -> dict[str, str]:
    settings = found.settings
    chosen = {
        "Time zone and calendar": f"{settings.timezone}, {settings.calendar}",
        "Class majority": f"more than {settings.class_majority}%",
        "Ties": ", ".join(DEFAULT_TIES),
    }
    if found.networks:
        row = found.networks.comparison.table.row(0, named=True)
        chosen["Split"] = f"{row['split']}, threshold {row['threshold']:,}, seed {row['seed']}"
    if found.topics:
        chosen["Topic model"] = f"{found.topics.model}, fingerprint {found.topics.manifest.id[:16]}"
    return chosen | dict(found.versions)
