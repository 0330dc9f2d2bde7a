"""Gathering a study's findings, and writing its report unless that is up to date."""

from datetime import date
from importlib.metadata import version
from pathlib import Path

import msgspec

from vaxgraph.core.errors import NoDataError
from vaxgraph.core.progress import progress
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.pipeline.corpus import write_cached
from vaxgraph.pipeline.engines import engine_name
from vaxgraph.pipeline.files import file_digest, fingerprint, remove, replacing, write_text
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.records import scan
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.pipeline.status import status
from vaxgraph.pipeline.versions import code_version
from vaxgraph.queries.classes import class_table
from vaxgraph.queries.compare import compare, require_inside
from vaxgraph.queries.context import Context
from vaxgraph.queries.influencers import influencers
from vaxgraph.queries.stance import stance_series
from vaxgraph.report import Findings, render

_LEADERS = 5


class _Published(msgspec.Struct):
    page_digest: str
    notes: tuple[str, ...]
    constants: tuple[str, ...]


def publish(folder: StudyFolder, split: str | date | None, threshold: int | None) -> Result:
    """Write `report.html`. Return the comparison or, where there is none, the status."""
    with folder.writing():
        pipeline = Pipeline(folder)
        with pipeline.context() as (context, state):
            made_of = (state.plan.revision, split, threshold, engine_name(folder))
            saved = folder.cache / "report" / fingerprint(code_version("report"), made_of)
            if result := _saved_result(saved, folder.report_file):
                return result.noting(*state.plan.notes, f"{folder.report_file} is up to date.")
            with progress("Analysing"):
                summary = status(pipeline, state).noting(*state.plan.notes)
                findings = _findings(context, summary, split, threshold)
        with progress("Writing the report"):
            write_text(folder.report_file, render(findings))
        result = findings.comparison or Result(summary.table, findings.stance.notes)
        result = result.noting(*findings.missing, *_leaders(findings.influencers))
        _save_result(saved, folder.report_file, result)
    return result.noting(*state.plan.notes, f"Wrote {folder.report_file}")


def _findings(
    context: Context, summary: Result, split: str | date | None, threshold: int | None
) -> Findings:
    settings, whole = context.settings, Slice()
    day = None if split is None else settings.dates.parse_day(split)
    if day:
        require_inside(day, context.days["day"][0], context.days["day"][-1])
    classes = ranked = comparison = None
    missing = [] if day else ["No date was given with --split, so no periods are compared."]
    try:
        classes, ranked = class_table(context, whole), influencers(context, whole)
        comparison = compare(context, whole, day, threshold) if day else None
    except NoDataError as error:
        missing = [str(error)]
    return Findings(
        status=summary,
        stance=stance_series(context, whole),
        classes=classes,
        influencers=ranked,
        comparison=comparison.result if comparison else None,
        networks=comparison.networks if comparison else None,
        split=None if split is None else str(split),
        split_day=day,
        missing=tuple(missing),
        settings={
            "vaxgraph": version("vaxgraph"),
            "Stance model": context.labelling.model,
            "Time zone": settings.timezone,
            "Calendar": settings.calendar,
            "Class majority": f"more than {settings.class_majority}%",
            "Ties": ", ".join(whole.ties),
            **({"Threshold": f"{comparison.threshold:,} interactions"} if comparison else {}),
        },
    )


def _leaders(ranked: Result | None) -> list[str]:
    if ranked is None or ranked.table.is_empty():
        return []
    month = ranked.table["month"][-1]
    rows = ranked.table.filter(month=month).head(_LEADERS).select("handle", "user_id", "degree")
    names = ", ".join(f"{handle or user} {degree}" for handle, user, degree in rows.iter_rows())
    return [f"Highest degrees in {month}: {names}. `vaxgraph influencers` lists every month."]


def _saved_result(saved: Path, page: Path) -> Result | None:
    if not (saved.exists() and page.exists()):
        return None
    about = msgspec.json.decode((saved / "about.json").read_bytes(), type=_Published)
    if about.page_digest != file_digest(page):
        return None
    return Result(scan(saved / "table.parquet").collect(), about.notes, about.constants)


def _save_result(saved: Path, page: Path, result: Result) -> None:
    remove(saved.parent)
    with replacing(saved) as scratch:
        scratch.mkdir()
        write_cached(result.table, scratch / "table.parquet")
        about = _Published(file_digest(page), result.notes, result.constants)
        (scratch / "about.json").write_bytes(msgspec.json.encode(about))
