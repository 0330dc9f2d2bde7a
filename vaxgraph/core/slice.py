"""The part of a study that an analysis looks at."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Self, TypedDict

from vaxgraph.core.calendar import Calendar
from vaxgraph.core.errors import InputError, require_choice
from vaxgraph.core.vocabulary import DEFAULT_TIES, STANCES, TIE_KINDS


class SliceOptions(TypedDict, total=False):
    """A slice as users write it."""

    since: str | date | None
    until: str | date | None
    month: str | None
    lang: str | None
    stance: str | None
    theme: str | None
    brand: str | None
    topic: int | str | None
    ties: str | Sequence[str]
    retweets: bool
    drop_repeated: bool
    drop_one_word: bool
    drop_coordinated: bool


@dataclass(frozen=True)
class Slice:
    """Relevant tweets, narrowed. The period holds `since` and not `until`."""

    since: date | None = None
    until: date | None = None
    months: tuple[str, ...] | None = None
    lang: str | None = None
    stance: str | None = None
    theme: str | None = None
    brand: str | None = None
    # A number of the current topic model. `Context.slice` finds it, since it may be a name.
    topic: int | None = None
    ties: tuple[str, ...] = DEFAULT_TIES
    # Whether retweets count in shares and classes. For the network, `ties` decides.
    retweets: bool = False
    drop_repeated: bool = False
    drop_one_word: bool = False
    # Leaves out the tweets of accounts in a coordinated group, and the ties to them.
    drop_coordinated: bool = False

    @classmethod
    def parse(cls, options: SliceOptions, calendar: Calendar) -> Self:
        for name in options:
            require_choice("option", name, tuple(SliceOptions.__annotations__))
        since, until = (
            None if day is None else calendar.parse_day(day)
            for day in (options.get("since"), options.get("until"))
        )
        if since and until and since >= until:
            raise InputError(f"The period is empty: since ({since}) must precede until ({until}).")
        if (stance := options.get("stance")) is not None:
            require_choice("stance", stance, STANCES)
        month, lang = options.get("month"), options.get("lang")
        return cls(
            since=since,
            until=until,
            months=None if month is None else (calendar.parse_month(month),),
            lang=lang and lang.lower(),
            stance=stance,
            theme=options.get("theme"),
            brand=options.get("brand"),
            ties=chosen("kind of tie", options.get("ties") or DEFAULT_TIES, TIE_KINDS),
            retweets=options.get("retweets", False),
            drop_repeated=options.get("drop_repeated", False),
            drop_one_word=options.get("drop_one_word", False),
            drop_coordinated=options.get("drop_coordinated", False),
        )

    def on_any_subject(self) -> Self:
        """The slice that gives a user's class: picking the anti tweets must not make all anti."""
        return replace(self, lang=None, stance=None, theme=None, brand=None, topic=None)


def chosen(what: str, asked: str | Sequence[str], choices: Sequence[str]) -> tuple[str, ...]:
    """Read a list, or text with commas, and put it in the order of the choices.

    >>> chosen("kind of tie", "quote, reply", TIE_KINDS)
    ('reply', 'quote')
    """
    names = [name.strip() for name in (asked.split(",") if isinstance(asked, str) else asked)]
    for name in names:
        require_choice(what, name, choices)
    return tuple(name for name in choices if name in names)
