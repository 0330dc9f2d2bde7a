"""The command that serves the API."""

from pathlib import Path

import click

from vaxgraph.cli.options import PSEUDONYMS, command, option
from vaxgraph.core.errors import VaxgraphError


def _serve(
    study: str | None, host: str, port: int, pseudonyms: bool, series: tuple[Path, ...]
) -> None:
    # Imported here, so that --help does not wait for FastAPI.
    from vaxgraph.api.server import serve
    from vaxgraph.study.base import StudyBase

    commands = click.get_current_context().find_root().command
    assert isinstance(commands, click.Group)
    try:
        serve(StudyBase(study).path, commands, host, port, pseudonyms, series)
    except (VaxgraphError, OSError) as error:
        raise click.ClickException(str(error)) from None


_SERVE = command(
    "serve",
    "Serve the report, and each table as JSON or CSV, over HTTP.\n\n"
    "It never writes to the study, and follows it as it changes. /docs lists the routes.",
    option(
        "--host",
        default="127.0.0.1",
        metavar="ADDRESS",
        help="Any but a loopback address needs a secret in VAXGRAPH_TOKEN.",
    ),
    option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes a free one."),
    PSEUDONYMS,
    option(
        "--series",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        multiple=True,
        help="A file that /emotion-correlation may read. Repeat it for more.",
    ),
)
# It prints no table.
_SERVE.params = [each for each in _SERVE.params if each.name != "style"]
_SERVE.callback = _serve

COMMANDS = [_SERVE]
