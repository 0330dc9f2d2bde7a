"""What can befall a command. Each of these changes its process for good."""

import os
import resource
import signal
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from vaxgraph.nlp import annotators
from vaxgraph.pipeline import memo

BATCH = 100


@contextmanager
def killed(at=None, after=0.0):
    """Die at, or some seconds after, the change to a folder with this number. Give the changes."""
    memo._BATCH, changes = BATCH, []
    kill = threading.Timer(after, os.kill, (os.getpid(), signal.SIGKILL))

    def watch(event, arguments):
        if event in ("os.mkdir", "os.rename", "os.remove") and "__pycache__" not in str(arguments):
            changes.append(f"{event} {Path(arguments[0]).name}")
            if len(changes) == at:
                kill.start()
                kill.join(0 if after else None)

    sys.addaudithook(watch)
    yield changes
    if at and len(changes) >= at:
        time.sleep(60)


@contextmanager
def files_up_to(size):
    """Unlike a small disk this needs no privileges, and a write fails in the same way."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    yield


@contextmanager
def interrupted():
    """Press Ctrl-C in the first of many batches of stance. Give the batches that were begun."""
    memo._BATCH, os.cpu_count = BATCH // 10, lambda: 2
    label, begun, first = annotators.Stance.__call__, [], threading.Lock()
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def labelling(self, batch):
        begun.append(len(batch))
        done = label(self, batch)
        if first.acquire(blocking=False):
            os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.2)
        return done

    annotators.Stance.__call__ = labelling
    yield begun
