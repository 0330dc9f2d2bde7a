"""Writing a study's report, unless it is up to date."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import polars as pl

from vaxgraph.core.errors import InputError, require_choice
from vaxgraph.core.progress import progress
from vaxgraph.core.result import Layout, Result
from vaxgraph.core.slice import Slice
from vaxgraph.pipeline.engines import engine_name
from vaxgraph.pipeline.files import file_digest, fingerprint, remove, replacing, write_text
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.records import scan, write_cached
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.pipeline.state import State
from vaxgraph.pipeline.summary_store import read_factors, read_summaries
from vaxgraph.pipeline.versions import code_version
from vaxgraph.privacy import Pseudonyms
from vaxgraph.queries.context import Context
from vaxgraph.report.choices import Choices, last_choices, remember

if TYPE_CHECKING:
    from vaxgraph.report.findings import Findings

IMAGES = ("svg", "png")
_LEADERS = 5
_NAMES = (
    "The report names the influencers. `vaxgraph report --pseudonyms --out FILE.html` writes a "
    "copy to pass on."
)
_KEYED = "This report has pseudonyms. The shape of a network can still identify people."


@dataclass(frozen=True)
class Output:
    pseudonyms: bool = False
    # In place of the study's own report.html.
    page: Path | None = None
    figures: Path | None = None
    image: str = IMAGES[0]

    def check(self) -> None:
        require_choice("kind of image", self.image, IMAGES)
        if self.page and (self.page.suffix.lower() not in (".html", ".htm") or self.page.is_dir()):
            raise InputError(
                f"The report is a web page. Name a file that ends in .html, not {self.page}."
            )
        if self.figures:
            from vaxgraph.report.images import require_browser

            if self.figures.is_file():
                raise InputError(f"{self.figures} is a file. Name a folder for the figures.")
            require_browser()


class _Published(msgspec.Struct):
    page_digest: str
    notes: tuple[str, ...]
    constants: tuple[str, ...]
    layout: Layout | None


def publish(folder: StudyFolder, asked: Choices, output: Output, *, fresh: bool = False) -> Result:
    """Write the page. Return the comparison at the date that was asked for, or else the status."""
    output.check()
    page = output.page or folder.report_file
    with folder.writing():
        pipeline = Pipeline(folder)
        with pipeline.context() as (context, state):
            choices, kept = _choose(context, asked, Choices() if fresh else last_choices(folder))
            keyed = Pseudonyms.of(folder, state) if output.pseudonyms else None
            saved = folder.cache / "report" / _fingerprint(pipeline, state, asked, choices, keyed)
            after = (*kept, *state.plan.notes, *_beside(folder, output))
            if not output.figures and (result := _saved_result(saved, page)):
                remember(folder, choices)
                return result.noting(*after, f"{page} is up to date.")
            with progress("Analysing"):
                findings = _findings(pipeline, context, state, choices, keyed)
        # Imported here, so that a run with nothing new does not wait for them.
        from vaxgraph.report.page import render, sections_of

        with progress("Writing the report"):
            sections = sections_of(findings)
            write_text(page, render(findings, sections))
        remember(folder, choices)
        result = _summary(findings, compared=asked.split is not None)
        _save_result(saved, page, result)
    if output.figures:
        from vaxgraph.report.images import write_figures

        with progress("Drawing the figures"):
            after += tuple(write_figures(sections, output.figures, output.image, output.pseudonyms))
    return result.noting(*after, f"Wrote {page}")


def page_of(pipeline: Pipeline, pseudonyms: bool = False) -> str:
    """The page as text, with the choices of the last report. Nothing is written."""
    from vaxgraph.report.page import render, sections_of

    with pipeline.context() as (context, state):
        choices, _ = _choose(context, Choices(), last_choices(pipeline.folder))
        keyed = Pseudonyms.of(pipeline.folder, state, may_write=False) if pseudonyms else None
        findings = _findings(pipeline, context, state, choices, keyed)
    return render(findings, sections_of(findings))


def _findings(
    pipeline: Pipeline, context: Context, state: State, choices: Choices, keyed: Pseudonyms | None
) -> "Findings":
    from vaxgraph.report.disclosure import Disclosure
    from vaxgraph.report.gather import gather_findings

    return gather_findings(pipeline, context, state, choices, Disclosure(state, keyed))


def _choose(context: Context, asked: Choices, last: Choices) -> tuple[Choices, list[str]]:
    """What to report with, and a note on what was taken from the last report."""
    choices, notes = asked.over(last), []
    if choices.split:
        try:
            context.span_around(Slice(), choices.split)
        except InputError:
            if asked.split:
                raise
            notes.append(f"The last report's split, {choices.split}, now lies outside the data.")
            choices = replace(choices, split=None, threshold=None)
    taken = {
        f"split ({choices.split})": choices.split and not asked.split,
        "dated series": choices.series and not asked.series,
    }
    if kept := " and ".join(name for name, is_kept in taken.items() if is_kept):
        notes.append(f"Kept the last report's {kept}. `vaxgraph report --fresh` starts without.")
    return choices, notes


def _fingerprint(
    pipeline: Pipeline, state: State, asked: Choices, choices: Choices, keyed: Pseudonyms | None
) -> str:
    topics = pipeline.topics.current
    return fingerprint(
        code_version("report", "privacy"),
        topics and (code_version("topics"), read_summaries(topics), read_factors(topics)),
        state.plan.revision,
        pipeline.labels.digests(),
        engine_name(pipeline.folder),
        asked.split,
        msgspec.to_builtins(choices),
        # Any one pseudonym changes with the key.
        keyed and keyed.names(pl.Series([""]))[0],
    )


def _beside(folder: StudyFolder, output: Output) -> list[str]:
    """Nobody should take the study's own page for the copy that was written elsewhere."""
    own = folder.report_file
    if (
        output.pseudonyms
        and output.page
        and own.exists()
        and output.page.resolve() != own.resolve()
    ):
        return [f"{own} is unchanged, and may name people. Pass on only {output.page}."]
    return []


def _summary(findings: "Findings", compared: bool) -> Result:
    if compared and findings.networks:
        result = findings.networks.comparison
    else:
        result = Result(findings.status.table, findings.stances.totals["all"].notes)
    if findings.people is None:
        return result.noting(findings.no_authors)
    if findings.networks is None:
        result = result.noting("No date was given with --split, so no periods are compared.")
    if (ranking := findings.people.ranking.table).is_empty():
        return result
    month = ranking["month"][-1]
    rows = ranking.filter(month=month).head(_LEADERS)["user", "degree"].rows()
    names = ", ".join(f"{user.removeprefix('@')} {degree}" for user, degree in rows)
    leaders = f"Highest degrees in {month}: {names}. `vaxgraph influencers` lists every month."
    return result.noting(leaders, _KEYED if findings.pseudonyms else _NAMES)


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
