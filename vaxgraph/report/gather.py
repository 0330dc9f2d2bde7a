"""Running the analyses that a report shows."""

from datetime import date
from importlib.metadata import version

from vaxgraph.core.errors import NoDataError
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.queries.changes.question import Question
from vaxgraph.queries.classes import class_table
from vaxgraph.queries.compare import compare, data_notes
from vaxgraph.queries.context import Context
from vaxgraph.queries.influencers import influencers
from vaxgraph.queries.stance import stance_series
from vaxgraph.report.findings import Findings


def gather_findings(
    context: Context, summary: Result, split: str | date | None, threshold: int | None
) -> Findings:
    settings, whole = context.settings, Slice()
    day = None if split is None else settings.dates.parse_day(split)
    if day:
        context.span_around(whole, day)
    classes = ranked = comparison = table = None
    missing = [] if day else ["No date was given with --split, so no periods are compared."]
    try:
        classes, ranked = class_table(context, whole), influencers(context, whole)
        if day:
            question = Question(context, whole, [day], threshold)
            comparison = compare(question)
            table = comparison.result.noting(*data_notes(question))
    except NoDataError as error:
        missing = [str(error)]
    return Findings(
        status=summary,
        stance=stance_series(context, whole),
        classes=classes,
        influencers=ranked,
        comparison=table,
        blocks=comparison.blocks if comparison else None,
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
