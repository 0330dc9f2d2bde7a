"""Numbers, dates and users' words, as the page writes them."""

import re
from collections.abc import Iterable
from datetime import date

import jdatetime

from vaxgraph.core.calendar import Calendar

# Under this many tweets or users, a share can be 18 points off by chance alone, and is not drawn.
FEW = 30
# A finding rests on at least this many.
ENOUGH = 100

LANGUAGES = {"en": "English", "fa": "Persian"}
STEP_NAMES = {"day": "day", "ten-days": "ten days", "month": "month"}

_MONTHS = {
    "gregorian": "January February March April May June July August September October November "
    "December",
    "solar-hijri": "Farvardin Ordibehesht Khordad Tir Mordad Shahrivar Mehr Aban Azar Dey Bahman "
    "Esfand",
}
# Control characters, and the marks that would turn the text around a user's words.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def percent(share: float) -> str:
    """Round, but not to all or none.

    >>> percent(0.284), percent(0.004), percent(0.999), percent(0)
    ('28%', '0.4%', 'over 99%', '0%')
    """
    if 0 < share < 0.01:
        return f"{share:.1%}" if share >= 0.001 else "under 0.1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def decimal(value: float | None, places: int = 2) -> str:
    """Round, but never show a small value as zero.

    >>> decimal(0.10712, 3), decimal(0.000214, 3), decimal(0.0), decimal(-0.097, 3)
    ('0.107', '0.00021', '0.00', '−0.097')
    """
    if value is None:
        return "undefined"
    text = f"{value:.2g}" if 0 < abs(value) < 10**-places else f"{value:.{places}f}"
    return text.replace("-", "\N{MINUS SIGN}")


def listing(items: Iterable[str]) -> str:
    """
    >>> listing("a"), listing("abc")
    ('a', 'a, b and c')
    """
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def spaced(name: str) -> str:
    return name.replace("_", " ")


def brand_name(name: str) -> str:
    """
    >>> brand_name("pfizer"), brand_name("astrazeneca"), brand_name("CanSino")
    ('Pfizer', 'AstraZeneca', 'CanSino')
    """
    return "AstraZeneca" if name == "astrazeneca" else name[:1].upper() + name[1:]


def period_name(period: str, calendar: Calendar, *, short: bool = False) -> str:
    """Spell a month or day that is written in the study's own calendar.

    >>> period_name("1399-11", Calendar(system="solar-hijri"))
    'Bahman 1399'
    >>> period_name("2021-02-09", Calendar(), short=True)
    '9 Feb 2021'
    """
    year, month, *day = map(int, period.split("-"))
    name = _MONTHS[calendar.system].split()[month - 1]
    name = name[:3] if short and calendar.system == "gregorian" else name
    return " ".join(map(str, [*day, name, year]))


def day_name(day: date | str, calendar: Calendar, *, short: bool = False) -> str:
    day = date.fromisoformat(day) if isinstance(day, str) else day
    own = day if calendar.system == "gregorian" else jdatetime.date.fromgregorian(date=day)
    return period_name(f"{own.year}-{own.month}-{own.day}", calendar, short=short)
