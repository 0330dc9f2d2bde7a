"""Which commands are routes, and reading a query string by a command's own options."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import click

from vaxgraph.api.refusals import RefusalError

# The commands that only read the study and print a table.
QUICK = (
    *("status", "rejected", "keywords", "stance", "concerns", "themes"),
    *("emotion", "emotion-peaks", "emotion-shift", "emotion-correlation"),
    *("classes", "influencers", "user", "tweets", "labels list", "labels agreement", "models list"),
    *("topics list", "topics show", "topics models", "topics summaries", "topics factors"),
)
# These can take minutes, so they have workers of their own.
SLOW = ("compare", "communities", "coordination", "topics compare")
# Their rows are nothing but what pseudonyms withhold.
ONLY_NAMED = ("rejected",)

USER_OPTIONS = ("user", "to")
MOST_ROWS = 100_000
STYLES = ("json", "csv", "excel", "notes")
LARGEST, _LONGEST, MOST_REPEATS = 2**31 - 1, 500, 12

# The `limit` of a page stands in for that of `tweets`, which means the same.
_REPLACED = ("study", "style", "limit")
_OF_THE_API = (
    click.Option(
        ["--format", "style"],
        type=click.Choice(STYLES),
        help="`notes` gives the notes in place of the rows. [default: by Accept, or else json]",
    ),
    click.Option(
        ["--limit"],
        type=click.IntRange(1),
        default=MOST_ROWS,
        help=f"Only the first so many rows. A page has {MOST_ROWS:,} at most.",
    ),
    click.Option(["--offset"], type=click.IntRange(0), default=0, help="Skip this many rows."),
    click.Option(["--state"], help="Refuse unless the study is in this state, from X-State."),
)


@dataclass(frozen=True)
class Question:
    """A call of a `Study` method, and the part of its table that is wanted."""

    method: str
    values: dict[str, Any]
    style: str = "json"
    offset: int = 0
    limit: int = MOST_ROWS
    state: str | None = field(default=None, repr=False)
    # The options as the client wrote them, to name one that is refused.
    given: dict[str, list[str]] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Route:
    name: str
    command: click.Command
    # The files that `emotion-correlation` may read, by name.
    series: Mapping[str, Path]

    @property
    def path(self) -> str:
        return path_of(self.name)

    @cached_property
    def method(self) -> str:
        return self.name.replace(" ", "_").replace("-", "_")

    @cached_property
    def options(self) -> dict[str, click.Parameter]:
        """By the name that the command gives each."""
        own = [each for each in self.command.params if each.name not in _REPLACED]
        return {each.opts[0].lstrip("-"): each for each in (*own, *_OF_THE_API)}

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Also with underscores, and as Python names it."""
        return {
            spelling: name
            for name, option in self.options.items()
            for spelling in (name, name.replace("-", "_"), option.name)
            if spelling and spelling != "style"
        }

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {
            str(option.name): self._value(option, option.to_info_dict()["default"])
            for option in self.options.values()
        }

    def read(self, query: Iterable[tuple[str, str]], style: str = "json") -> Question:
        """`style` is the one to use if the query names none."""
        texts: dict[str, list[str]] = {}
        spelled: dict[str, str] = {}
        for spelling, text in query:
            if spelling not in self._spellings:
                known = (
                    f"{self.path} has no such parameter. Choose from: {', '.join(self.options)}."
                )
                raise RefusalError(422, known, [spelling[:_LONGEST]])
            spelled[self._spellings[spelling]] = spelling
            texts.setdefault(self._spellings[spelling], []).append(text)
        values = dict(self.defaults)
        for name, option in self.options.items():
            if name in texts:
                try:
                    values[str(option.name)] = self._given(option, texts[name])
                except click.BadParameter as error:
                    raise RefusalError(422, error.message, [spelled[name]]) from None
            elif option.required:
                raise RefusalError(422, f"{self.path} needs this parameter.", [name])
        given = {
            spelled[name]: texts[name] for name in texts if self.options[name] not in _OF_THE_API
        }
        page = (
            values.pop("style") or style,
            values.pop("offset"),
            min(values.pop("limit"), MOST_ROWS),
        )
        state = values.pop("state")
        return Question(self.method, values, *page, state, given)

    def _given(self, option: click.Parameter, texts: list[str]) -> Any:
        most = MOST_REPEATS if option.multiple else 1
        if len(texts) > most:
            raise click.BadParameter(
                f"Give it {most} times at most." if most > 1 else "Give it once."
            )
        if any(len(text) > _LONGEST for text in texts):
            raise click.BadParameter(f"It is longer than {_LONGEST} characters.")
        if any("\0" in text for text in texts):
            raise click.BadParameter("It holds a null character.")
        if option.name == "encoding":
            try:
                "a".encode(texts[0])
            except (LookupError, ValueError):
                raise click.BadParameter("Name an encoding of text, such as cp1256.") from None
        if option.name == "series":
            if texts[0] not in self.series:
                raise click.BadParameter(
                    "Name a file that was given to `vaxgraph serve --series FILE`. "
                    f"This server has: {', '.join(self.series) or 'none'}."
                )
            return self.series[texts[0]]
        # A flag may stand alone, as in a command.
        bare = isinstance(option, click.Option) and option.is_flag and not texts[0]
        value = self._value(option, texts if option.multiple else bare or texts[0])
        for each in value if isinstance(value, tuple) else [value]:
            if isinstance(each, int | float) and not abs(each) <= LARGEST:
                raise click.BadParameter(f"Give a number no larger than {LARGEST}.")
        return value

    def _value(self, option: click.Parameter, given: Any) -> Any:
        context = click.Context(self.command)
        value = option.type_cast_value(context, () if given is None and option.multiple else given)
        return option.callback(context, option, value) if option.callback else value


def path_of(command: str) -> str:
    return "/" + command.replace(" ", "/")


def commands_of(group: click.Group) -> Iterator[tuple[str, click.Command]]:
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from ((f"{name} {inner}", each) for inner, each in commands_of(command))
        else:
            yield name, command


def routes_of(group: click.Group, series: Mapping[str, Path], pseudonyms: bool) -> list[Route]:
    commands = dict(commands_of(group))
    names = [name for name in (*QUICK, *SLOW) if not (pseudonyms and name in ONLY_NAMED)]
    return [Route(name, commands[name], series) for name in names]
