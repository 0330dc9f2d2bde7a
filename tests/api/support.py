"""A study with something for every route, the questions to ask of it, and a real server."""

import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager
from datetime import date, timedelta
from urllib.parse import parse_qsl

import httpx
import polars as pl

from tests.kit import load, spawn, tweet, write_csv
from vaxgraph import Study
from vaxgraph.demo import generate

HOSTILE = [
    "vaccine <script>alert(1)</script> <img src=x onerror=alert(1)>",
    '=HYPERLINK("x") vaccine',
    "vaccine '}) MATCH (n) DETACH DELETE n //",
    "vaccine \x1b[2J\r\nSet-Cookie: a=b \u202e واکسن",
]
SPLIT = "split=2021-02-09"
USER = "user=quillon_vex"

# Between them they give every column that a route can have.
ASKED = {
    "status": [""],
    "rejected": [""],
    "keywords": ["", "view=share", f"view=share&in-context=true&{SPLIT}", "view=missing&top=5"],
    "stance": ["", "by=ten-days&window=3&lang=fa", "attribute=side&by=all"],
    "concerns": ["", "by=month&window=2"],
    "themes": ["", "by=month", "view=coverage", "view=correlation", "view=uncovered&top=5"],
    "emotion": ["", "window=3&second-pass=true"],
    "emotion-peaks": ["threshold=1&min-tweets=1"],
    "emotion-shift": [f"{SPLIT}&top=5"],
    "emotion-correlation": ["", "series=cases.csv&column=cases&where=country=Iran&lag=1"],
    "classes": ["", "users=true&month=2021-03", "view=tweets", "view=moves", "view=activity"],
    "influencers": ["month=2021-03&top=5", "rank-by=pagerank&top=2&ties=reply", "view=classes"],
    "user": [f"{USER}&month=2021-03", f"{USER}&view=ties"],
    "tweets": [USER, f"{USER}&to=marrowby_jin", "class=anti&limit=3", "group=2021-03-20-1"],
    "labels list": ["", "view=samples", "view=tweets"],
    "labels agreement": [""],
    "models list": [""],
    "topics list": [""],
    "topics show": ["topic=1&top=2", "view=words", "view=time&window=2", "view=stance", "view=map"],
    "topics models": [""],
    "topics summaries": ["", "view=tweets"],
    "topics factors": ["window=2", "view=topics"],
    "topics compare": ["", "view=candidates"],
    "communities": [f"{SPLIT}&top=3", "view=users&month=2021-03"],
    "coordination": ["", "view=users", "view=pairs"],
    "compare": [SPLIT, f"{SPLIT}&split=2021-05-01&view=periods"],
}
# Too slow to ask in every run of the tests.
SELDOM_ASKED = {
    "compare": [
        f"{SPLIT}&check=true",
        *(
            f"{SPLIT}&view={view}"
            for view in (
                "blocks",
                "mixing",
                "equal",
                "same-users",
                "other-dates",
                "robustness",
                "top",
            )
        ),
    ]
}


def full_study(folder):
    """The study, beside a `cases.csv`."""
    study = Study(folder / "study")
    generate(1200, seed=3).write(folder / "demo.csv")
    study.ingest(folder / "demo.csv")
    rows = [tweet("quillon_vex", f"{text} @marrowby_jin") for text in HOSTILE]
    rows.append(tweet("quillon_vex", "Had my second vaccine dose, @marrowby_jin", "2021-03-11"))
    rows += [
        tweet(name, f"the vaccine clinic opens at gate {gate}", f"2021-03-20 {hour}:00:00")
        for hour, gate in enumerate(["north", "south", "west"], 10)
        for name in ("quillon_vex", "marrowby_jin")
    ]
    load(study, [*rows, tweet("quillon_vex") | {"created_at": "no time"}])
    authors = study.classes(users=True, by="all")[["user_id"]]
    study.ingest(authors.assign(side=[("left", "right")[n % 2] for n in range(len(authors))]))
    study.labels_sample(folder / "sample.csv", size=120)
    sheet = pl.read_csv(folder / "sample.csv", infer_schema=False)
    for rater, kinds in (("ardeshir", 3), ("wilhelmina", 2)):
        stances = [("anti", "neutral", "pro")[n % kinds] for n in range(sheet.height)]
        sheet.with_columns(stance=pl.Series(stances)).write_csv(folder / f"{rater}.csv")
        study.labels_import(folder / f"{rater}.csv")
    days = (date(2020, 6, 1) + timedelta(n) for n in range(480))
    cases = [{"date": day, "country": "Iran", "cases": n * 37 % 101} for n, day in enumerate(days)]
    write_csv(folder / "cases.csv", cases)
    study.topics_fit(topics=4)
    study.topics_summarise()
    return study


def as_arguments(study, name, query):
    """The command that a route and its query string stand for."""
    words = name.split()
    for option, value in parse_qsl(query):
        if option == "series":
            words.append(study.path.parent / value)
        elif (name, option) in [("user", "user"), ("topics show", "topic")]:
            words.append(value)
        else:
            words += [f"--{option}"] if value == "true" else [f"--{option}", value]
    return [*words, "--study", study.path]


class Server(httpx.Client):
    def __init__(self, process, address, scratch):
        super().__init__(base_url=address, timeout=120, trust_env=False)
        self.process, self.address, self.scratch = process, address, scratch

    def rows(self, target):
        response = self.get(target)
        assert response.status_code == 200, response.text
        return response.json()

    def wait(self, condition):
        """Ask for /health until the answer suits."""
        for _ in range(2400):
            if condition(response := self.get("/health")):
                return response
            time.sleep(0.05)
        raise AssertionError(response.text)

    def wait_for(self, study):
        return self.wait(lambda response: response.json().get("study") == study).json()


@contextmanager
def serving(study, *options, **environment):
    scratch = study.path.parent / f"scratch-{time.monotonic_ns()}"
    scratch.mkdir()
    log = scratch.with_suffix(".log")
    environment = os.environ | {"TMPDIR": str(scratch), "VAXGRAPH_TOKEN": ""} | environment
    with log.open("w") as file:
        arguments = ("serve", "--study", study.path, "--port", 0, *options)
        process = spawn(*arguments, stderr=file, stdin=subprocess.DEVNULL, env=environment)
    try:
        while not (address := re.search(r"at (http://\S+)\n", log.read_text("utf-8"))):
            assert process.poll() is None, log.read_text("utf-8")
            time.sleep(0.05)
        with Server(process, address[1], scratch) as server:
            server.log = log
            yield server
    finally:
        process.send_signal(signal.SIGTERM)
        process.wait(30)
    assert "Traceback" not in log.read_text("utf-8"), log.read_text("utf-8")


def every_file(folder):
    """Each path under a folder, with its time of change and any content."""
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in [folder, *folder.rglob("*")]
    }
