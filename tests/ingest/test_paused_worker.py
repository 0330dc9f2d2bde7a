import os
import pickle
import signal
import time

from vaxgraph.ingest import workers


def test_a_worker_that_is_paused_in_mid_answer_gives_all_of_it(monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    with workers._start() as worker:
        size = 20_000_000
        pickle.dump((bytes, size), worker.stdin)
        worker.stdin.close()
        start = worker.stdout.read(1000)
        time.sleep(0.1)
        worker.send_signal(signal.SIGSTOP)
        os.waitpid(worker.pid, os.WUNTRACED)
        worker.send_signal(signal.SIGCONT)
        assert pickle.loads(start + worker.stdout.read()) == bytes(size)
