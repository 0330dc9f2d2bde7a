"""What a report shows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from vaxgraph.core.result import PeriodNetwork, Result


@dataclass(frozen=True)
class Findings:
    """A study's results. A section that is None is left out, and `missing` says why."""

    status: Result
    # By month, with a row for every month from the first to the last.
    stance: Result
    classes: Result | None = None
    influencers: Result | None = None
    comparison: Result | None = None
    # The series behind the comparison's verdicts.
    blocks: Result | None = None
    networks: tuple[PeriodNetwork, ...] | None = None
    # The date as the user typed it, in either calendar, and the day that it means.
    split: str | None = None
    split_day: date | None = None
    missing: tuple[str, ...] = ()
    settings: Mapping[str, str] = field(default_factory=dict)
