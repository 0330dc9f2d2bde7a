"""Commands in processes of their own, forked from one that has done the slow imports."""

import multiprocessing
import traceback

from tests.kit import cli

_CONTEXT = multiprocessing.get_context("forkserver")
# Not vaxgraph, since importing it starts Polars' threads, which would not survive a fork.
_CONTEXT.set_forkserver_preload(
    [
        *("click", "filelock", "igraph", "jinja2", "ladybug", "leidenalg", "msgspec", "pandas"),
        *("plotly.graph_objects", "polars", "pytest", "rich.progress", "scipy.stats"),
    ]
)
_PATIENCE = 90


class Forked:
    """Runs the command line inside `fault`, a function that gives a context manager."""

    def __init__(self, arguments, fault):
        self._answer, sender = _CONTEXT.Pipe(duplex=False)
        self._process = _CONTEXT.Process(target=_run, args=(arguments, fault, sender), daemon=True)
        with sender:
            self._process.start()

    def wait(self):
        """Return the exit code, the output, the errors, and what the fault's context gave."""
        try:
            assert self._answer.poll(_PATIENCE), "the command hangs"
            return self._answer.recv()
        except EOFError:
            self._process.join()
            return self._process.exitcode, "", "", None
        finally:
            self._process.kill()
            self._process.join()


def _run(arguments, fault, sender):
    try:
        with fault() as seen:
            result = cli(*arguments)
        sender.send((result.exit_code, result.stdout, result.stderr, seen))
    except BaseException:
        sender.send((None, "", traceback.format_exc(), None))
