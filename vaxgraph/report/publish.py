"""Writing a study's report, unless it is up to date."""

from datetime import date
from pathlib import Path

import msgspec

from vaxgraph.core.progress import progress
from vaxgraph.core.result import Layout, Result
from vaxgraph.pipeline.corpus import write_cached
from vaxgraph.pipeline.engines import engine_name
from vaxgraph.pipeline.files import file_digest, fingerprint, remove, replacing, write_text
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.records import scan
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.pipeline.status import status
from vaxgraph.pipeline.versions import code_version

_LEADERS = 5


class _Published(msgspec.Struct):
    page_digest: str
    notes: tuple[str, ...]
    constants: tuple[str, ...]
    layout: Layout | None


def publish(folder: StudyFolder, split: str | date | None, threshold: int | None) -> Result:
    """Write `report.html`. Return the comparison or, where there is none, the status."""
    with folder.writing():
        pipeline = Pipeline(folder)
        with pipeline.context() as (context, state):
            made_of = (
                state.plan.revision,
                pipeline.labels.digests(),
                split,
                threshold,
                engine_name(folder),
            )
            saved = folder.cache / "report" / fingerprint(code_version("report"), made_of)
            if result := _saved_result(saved, folder.report_file):
                return result.noting(*state.plan.notes, f"{folder.report_file} is up to date.")
            # Imported here, so that a run with nothing new does not wait for igraph.
            from vaxgraph.report.gather import gather_findings
            from vaxgraph.report.page import render

            with progress("Analysing"):
                summary = status(pipeline, state).noting(*state.plan.notes)
                findings = gather_findings(context, summary, split, threshold)
        with progress("Writing the report"):
            write_text(folder.report_file, render(findings))
        result = findings.comparison or Result(summary.table, findings.stance.notes)
        result = result.noting(*findings.missing, *_leaders(findings.influencers))
        _save_result(saved, folder.report_file, result)
    return result.noting(*state.plan.notes, f"Wrote {folder.report_file}")


def page_of(pipeline: Pipeline, pseudonyms: bool = False) -> str:
    """The page as text. Nothing is written."""
    from dataclasses import replace

    from vaxgraph.report.gather import gather_findings
    from vaxgraph.report.page import render

    with pipeline.context() as (context, state):
        summary = status(pipeline, state).noting(*state.plan.notes)
        findings = gather_findings(context, summary, None, None)
    return render(replace(findings, influencers=None) if pseudonyms else findings)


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
    return Result(
        scan(saved / "table.parquet").collect(), about.notes, about.constants, about.layout
    )


def _save_result(saved: Path, page: Path, result: Result) -> None:
    remove(saved.parent)
    with replacing(saved) as scratch:
        scratch.mkdir()
        write_cached(result.table, scratch / "table.parquet")
        about = _Published(file_digest(page), result.notes, result.constants, result.layout)
        (scratch / "about.json").write_bytes(msgspec.json.encode(about))
