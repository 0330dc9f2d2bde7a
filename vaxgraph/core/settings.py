"""The settings in `study.toml`."""

import json
import tomllib
from dataclasses import asdict, dataclass
from pathlib import Path

import msgspec

from vaxgraph.core.calendar import Calendar, require_timezone
from vaxgraph.core.errors import InputError, StudyError, require_choice, require_positive
from vaxgraph.core.vocabulary import CALENDARS

FORMAT = 1
LONGEST_WINDOW = 86_400

_TEMPLATE = """\
# The stored format and this study's identity. Do not change these two.
format = {format}
id = {id}

# Days and months are cut in this time zone, such as "Asia/Tehran".
timezone = {timezone}

# "gregorian" or "solar-hijri".
calendar = {calendar}

# A stance with more than this percentage of a user's tweets gives the user's class.
class_majority = {class_majority}

# The default threshold of a comparison leaves at most this many users in each period.
network_users = {network_users}

# Two accounts are coordinated if each has this many tweets that the other matches
# within this many seconds.
coordination_repeats = {coordination_repeats}
coordination_seconds = {coordination_seconds}

# Your own emotion lexicon, relative to this folder. Empty means ours.
lexicon = {lexicon}
"""


@dataclass(frozen=True)
class Settings:
    id: str
    format: int = FORMAT
    timezone: str = "UTC"
    calendar: str = "gregorian"
    class_majority: int = 60
    network_users: int = 350
    lexicon: str = ""
    coordination_repeats: int = 3
    coordination_seconds: int = 60

    def __post_init__(self) -> None:
        require_choice("calendar", self.calendar, CALENDARS)
        require_timezone("timezone", self.timezone)
        if not 50 <= self.class_majority < 100:
            raise InputError("class_majority must be from 50 to 99.")
        if self.network_users < 2:
            raise InputError("network_users must be 2 or more.")
        require_positive("coordination_repeats", self.coordination_repeats)
        if not 0 <= self.coordination_seconds <= LONGEST_WINDOW:
            raise InputError(f"coordination_seconds must be from 0 to {LONGEST_WINDOW}.")

    @property
    def dates(self) -> Calendar:
        return Calendar(self.timezone, self.calendar)

    def to_toml(self) -> str:
        return _TEMPLATE.format_map({key: json.dumps(value) for key, value in asdict(self).items()})


def read_settings(path: Path) -> Settings:
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
        if isinstance(stored := values.get("format"), int) and stored > FORMAT:
            raise StudyError(
                f"{path.parent} has format {stored}, and this vaxgraph reads up to {FORMAT}. "
                "Upgrade vaxgraph."
            )
        for key in values:
            require_choice("setting", key, tuple(Settings.__annotations__))
        return msgspec.convert(values, Settings)
    except (ValueError, InputError) as error:
        raise InputError(f"Correct {path}: {error}") from None
