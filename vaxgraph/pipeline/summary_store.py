"""What is stored with a topic model: summaries, the user's factors, and the user's scorer.

Only the summaries quote and name tweets, so they alone lie where `forget` erases.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from vaxgraph.pipeline.files import remove
from vaxgraph.pipeline.topic_store import OWN, QUOTED, VERSION, _read, write_json
from vaxgraph.queries.topic_model import StoredTopics

_OWN_FIX = "Correct or delete it."


@dataclass(frozen=True)
class Summary:
    topic: int
    summary: str
    kind: Literal["quoted", "generated"]
    # The tweets that its sentences come from.
    tweet_ids: list[str]
    tweets_read: int
    # How it was made: the options of the slice, and the names of the models.
    slice: str | None
    generator: str | None
    scorer: str | None
    seed: int


@dataclass(frozen=True)
class _Summaries:
    summaries: list[Summary]
    version: int = VERSION


@dataclass(frozen=True)
class _Factors:
    factors: dict[int, Literal["vaccine", "health-system", "personal"]]
    version: int = VERSION


def read_summaries(model: StoredTopics) -> dict[int, Summary]:
    if not (file := _summaries_file(model)).exists():
        return {}
    stored = _read(file, _Summaries, "Delete it, and run `vaxgraph topics summarise`.")
    return {summary.topic: summary for summary in stored.summaries}


def save_summaries(model: StoredTopics, summaries: dict[int, Summary]) -> None:
    write_json(_summaries_file(model), _Summaries([summaries[key] for key in sorted(summaries)]))


def read_factors(model: StoredTopics) -> dict[int, str]:
    file = _factors_file(model)
    return dict(_read(file, _Factors, _OWN_FIX).factors) if file.exists() else {}


def save_factors(model: StoredTopics, factors: dict[int, str]) -> None:
    if factors:
        write_json(
            _factors_file(model), {"factors": dict(sorted(factors.items())), "version": VERSION}
        )
    else:
        remove(_factors_file(model))


def scorer_file(model: StoredTopics) -> Path:
    return model.folder / OWN / "scorer.json"


def _summaries_file(model: StoredTopics) -> Path:
    return model.folder / QUOTED / "summaries.json"


def _factors_file(model: StoredTopics) -> Path:
    return model.folder / OWN / "factors.json"
