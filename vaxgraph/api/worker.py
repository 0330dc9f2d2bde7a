"""A worker process. It reads pickled calls from the server, and writes back what they give."""

import os
import pickle
import shutil
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

LENGTH_BYTES = 8


def framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(LENGTH_BYTES) + data


def _outcome(call: Any) -> object:
    from vaxgraph.api.refusals import RefusalError
    from vaxgraph.core.errors import VaxgraphError

    try:
        return call()
    except (RefusalError, VaxgraphError) as error:
        return error
    except OSError as error:
        traceback.print_exc()
        return RefusalError(503, f"{error.strerror}. Check permissions and the free disk space.")
    except BaseException:
        # A panic of Polars is no Exception. The message may quote a tweet, so it stays here.
        traceback.print_exc()
        return RefusalError(
            500, "This is a fault in vaxgraph. The server's output has the details."
        )


def _work(calls: BinaryIO, outcomes: BinaryIO) -> None:
    import vaxgraph.api.jobs  # noqa: F401

    outcome: object = "ready"
    while True:
        outcomes.write(framed(outcome))
        outcomes.flush()
        if not (length := calls.read(LENGTH_BYTES)):
            return
        outcome = _outcome(pickle.loads(calls.read(int.from_bytes(length))))


def main(scratch: str, niceness: str) -> None:
    # Ctrl-C reaches the whole group, and the server ends its workers itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(int(niceness))
    with suppress(OSError):
        # When memory runs out, Linux should end this process and no other.
        Path("/proc/self/oom_score_adj").write_text("1000")
    outcomes = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(ConnectionError):
        _work(sys.stdin.buffer, outcomes)
    # The server was killed, and its copies of the study must not outlive it.
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
