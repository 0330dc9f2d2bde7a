"""What the commands share: their options, and the way from a command to `Study` and back."""

import errno
from collections.abc import Callable, Sequence
from typing import Any

import click

from vaxgraph.core.errors import VaxgraphError
from vaxgraph.core.vocabulary import DEFAULT_TIES, STANCES, STEPS, TIE_KINDS, WHOLE_SLICE

Parameter = click.Parameter


def option(*names: str, **settings: Any) -> click.Option:
    return click.Option(list(names), show_default=True, **settings)


def flag(name: str, help: str) -> click.Option:
    return click.Option([name], is_flag=True, help=help)


def count(name: str, default: int | None, help: str, least: int = 1) -> click.Option:
    return option(name, type=click.IntRange(least), default=default, metavar="N", help=help)


def choice(name: str, choices: Sequence[str], help: str | None = None) -> click.Option:
    """An option whose default is the first choice."""
    return option(name, type=click.Choice(choices), default=choices[0], help=help)


def seed(help: str) -> click.Option:
    return count("--seed", 0, help, least=0)


def period(default: str, steps: Sequence[str] = (*STEPS, WHOLE_SLICE)) -> click.Option:
    return option("--by", type=click.Choice(steps), default=default, help="The length of a period.")


def pairs(example: str) -> Callable[[click.Context, Parameter, tuple[str, ...]], dict[str, str]]:
    """A callback that turns repeated NAME=VALUE options into a dict."""

    def parse(
        _context: click.Context, _option: Parameter, given: tuple[str, ...]
    ) -> dict[str, str]:
        if any("=" not in pair for pair in given):
            raise click.BadParameter(f"Write it as NAME=VALUE, such as {example}.")
        return dict(pair.split("=", 1) for pair in given)

    return parse


_COMMON = [
    option("--study", metavar="FOLDER", help="The study. [default: $VAXGRAPH_STUDY, or ./study]"),
    option(
        "--format", "style", type=click.Choice(["table", "csv", "json", "excel"]), default="table"
    ),
]

SPLIT = option("--split", metavar="DATE", help="The first day of the later period, as YYYY-MM-DD.")
THRESHOLD = count(
    "--threshold",
    None,
    "Keep users with this many interactions. [default: the least that leaves 350 in each period]",
)
PSEUDONYMS = flag(
    "--pseudonyms", "Give users keyed names, and leave out all else that identifies anyone."
)

ENCODING = option("--encoding", metavar="NAME", help="If a file is not UTF-8, such as cp1256.")
DATE_ORDER = option(
    "--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 01/02/2021."
)

WINDOW = count("--window", 1, "Add moving averages over this many periods.")
SERIES = [period("month", STEPS), WINDOW]
SLICE = [
    option("--since", metavar="DATE", help="From this day."),
    option("--until", metavar="DATE", help="Up to this day, which is left out."),
    option("--month", metavar="YYYY-MM", help="Only this month."),
    option("--lang", metavar="CODE", help="Only tweets in this language, such as fa or en."),
    option("--stance", type=click.Choice(STANCES), help="Only tweets with this stance."),
    option("--theme", metavar="NAME", help="Only tweets with this theme."),
    option("--brand", metavar="NAME", help="Only tweets that name this vaccine."),
    option("--topic", metavar="TOPIC", help="Only tweets of this topic, by number or name."),
    flag("--retweets", "Count retweets in shares and classes."),
    flag("--drop-repeated", "Leave out tweets that repeat an earlier text."),
    flag("--drop-one-word", "Leave out tweets of one word."),
    flag("--drop-coordinated", "Leave out the accounts that `coordination` lists."),
]
TIES = option(
    "--ties",
    metavar="KINDS",
    default=",".join(DEFAULT_TIES),
    help=f"What makes a tie, from {', '.join(TIE_KINDS)}.",
)


def command(name: str, help: str, *parameters: Parameter) -> click.Command:
    """A command that calls the `Study` method of its name, and prints the table."""

    def call(study: str | None, style: str, sources: tuple[str, ...] = (), **values: Any) -> None:
        # Imported here, so that --help does not wait for Polars.
        from vaxgraph.cli.output import show
        from vaxgraph.study.plain import PlainStudy

        called = _method(click.get_current_context())
        try:
            show(getattr(PlainStudy(study), called)(*sources, **values), style)
        except VaxgraphError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            raise click.ClickException(
                f"{error}. Check the path, your permissions and the free disk space."
            ) from None

    return click.Command(name, callback=call, params=[*parameters, *_COMMON], help=help)


def _method(context: click.Context) -> str:
    """`labels import` calls `labels_import`, and `emotion-peaks` calls `emotion_peaks`."""
    words = context.command_path.removeprefix(context.find_root().command_path)
    return "_".join(words.replace("-", " ").split())
