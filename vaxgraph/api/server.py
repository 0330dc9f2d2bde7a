"""Starting and stopping the server."""

import asyncio
import errno
import os
import shutil
import signal
import socket
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import click
import filelock
import uvicorn

from vaxgraph.api.app import create_app
from vaxgraph.api.guard import TOKEN_VARIABLE, Guard, is_loopback
from vaxgraph.api.keeper import Keeper
from vaxgraph.api.refusals import RefusalError
from vaxgraph.api.routes import routes_of
from vaxgraph.core.errors import InputError, StudyError
from vaxgraph.pipeline.folder import StudyFolder

_SHORTEST_TOKEN = 16
_SCRATCH, _IN_USE = "vaxgraph-serve-", "in-use"
_MAKE_TOKEN = 'python -c "import secrets; print(secrets.token_urlsafe())"'


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, keeper: Keeper, greeting: str) -> None:
        super().__init__(config)
        self._keeper, self._greeting = keeper, greeting

    async def follow_and_serve(self, listener: socket.socket) -> None:
        try:
            await self._keeper.start()
            await self.serve([listener])
        finally:
            await self._keeper.close()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        print(self._greeting, file=sys.stderr, flush=True)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # First, or it would wait for every comparison that is under way.
        await self._keeper.close()
        await super().shutdown(sockets)


def serve(
    study: Path,
    commands: click.Group,
    host: str,
    port: int,
    pseudonyms: bool,
    series: Sequence[Path],
) -> None:
    """Answer requests until Ctrl-C."""
    folder = StudyFolder(study.absolute())
    StudyFolder(study).settings()
    routes = routes_of(commands, _by_name(series), pseudonyms)
    token = _token(host)
    with suppress(KeyboardInterrupt), _bound(host, port) as listener, _scratch() as scratch:
        _stop_as_by_ctrl_c()
        keeper = Keeper(folder, scratch, pseudonyms)
        config = uvicorn.Config(
            Guard(create_app(keeper, routes, bool(token)), token),
            lifespan="off",
            ws="none",
            log_level="warning",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=3,
        )
        server = _Server(config, keeper, _greeting(study, host, listener, pseudonyms))
        try:
            with asyncio.Runner(loop_factory=config.get_loop_factory()) as runner:
                runner.run(server.follow_and_serve(listener))
        except RefusalError as error:
            raise StudyError(error.message) from None
    print("Stopped.", file=sys.stderr)


def _stop_as_by_ctrl_c() -> None:
    """The other ways to be told to stop should also delete the scratch folder."""
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)


def _by_name(series: Sequence[Path]) -> dict[str, Path]:
    files = {path.name: path.absolute() for path in series}
    if len(files) < len(series):
        raise InputError("Two --series files have the same name. Rename one.")
    return files


def _token(host: str) -> str | None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if (token or not is_loopback(host)) and len(token) < _SHORTEST_TOKEN:
        cause = "That token is too short." if token else f"Others can reach {host or 'it'}."
        raise InputError(
            f"{cause} Set {TOKEN_VARIABLE} to a secret of {_SHORTEST_TOKEN} characters or more, "
            f"such as one from: {_MAKE_TOKEN}"
        )
    return token or None


@contextmanager
def _bound(host: str, port: int) -> Iterator[socket.socket]:
    """Take the port before the slow start. Nobody can connect until the study is ready."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        # On Windows this would let two servers share the port.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
        try:
            listener.bind((host, port))
        except (OSError, TypeError) as error:
            if getattr(error, "errno", None) == errno.EADDRINUSE:
                raise InputError(f"Port {port} is in use. Choose another with --port.") from None
            raise InputError(
                f"Cannot listen at {host}, port {port} ({error}). Check --host and --port."
            ) from None
        yield listener


@contextmanager
def _scratch() -> Iterator[Path]:
    """A folder that only this user can read. Those of servers that were killed are deleted."""
    for left in Path(tempfile.gettempdir()).glob(f"{_SCRATCH}*/{_IN_USE}"):
        with suppress(OSError), filelock.FileLock(left, blocking=False):
            shutil.rmtree(left.parent, ignore_errors=True)
    with (
        tempfile.TemporaryDirectory(prefix=_SCRATCH, ignore_cleanup_errors=True) as name,
        filelock.FileLock(Path(name) / _IN_USE),
    ):
        yield Path(name)


def _greeting(study: Path, host: str, listener: socket.socket, pseudonyms: bool) -> str:
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    shown = "under pseudonyms" if pseudonyms else "with people's names"
    lines = [
        f"Serving {study} {shown} at {address}",
        f"The report is there, and the routes are listed at {address}/docs. Ctrl-C stops.",
    ]
    if not is_loopback(host):
        lines.append("Plain HTTP shows the token to the network. Put a proxy with TLS in front.")
    return "\n".join(lines)
