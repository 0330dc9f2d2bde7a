"""Time every month's top 40 with classes beside the peers, and check that the answers agree.

From the file: ours by `command` and in one `python` process, and three peers. On what is loaded:
ours on an `open` study and by the `api`, and Raphtory. Each part keeps its result, and the last
lines compare all that are kept for a size, so a part can be run again alone.
"""

import json
import shutil
import statistics
import sys
from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path

import click

from benchmarks.environments import FOR_TWARC, SCRIPTS, environment
from benchmarks.inputs import Input, work_option
from benchmarks.interfaces import in_python, over_http
from benchmarks.timing import VAXGRAPH, timed

PEERS = {
    "networkx": ("pandas==3.1.2", "pyarrow", "networkx==3.7"),
    "twarc-network": ("twarc-network==0.2.0", FOR_TWARC),
    "twitterexplorer": ("twitterexplorer==0.7.3",),
    "raphtory": ("raphtory==0.17.0",),
}
SLOW = ("twarc-network", "twitterexplorer")
EVERY_MONTH, REPLIES = "every month", "replies only"
QUESTIONS = {
    # Takes the cost of starting workers and opening files, and is not compared.
    "warm-up": {"month": "2020-06", "lang": "en"},
    EVERY_MONTH: {},
    "one month": {"month": "2021-03"},
    "six weeks": {"since": "2021-04-10", "until": "2021-05-22"},
    REPLIES: {"ties": "reply"},
    "Persian only": {"lang": "fa"},
}
REPEATS = 3
FIELDS = ("month", "user_id", "degree", "interactions", "class")
IN_ONE_PROCESS = """
import sys, vaxgraph
study = vaxgraph.Study(sys.argv[1])
study.ingest(sys.argv[2], all_relevant=True)
print(study.influencers().to_json(orient="records"))
"""

# For each question, its `rows` and the `seconds` of each time that it was asked.
Found = dict[str, dict]


def by_command(source: Input) -> Found:
    study, [file] = source.study(), source.files()
    shutil.rmtree(study, ignore_errors=True)
    asking = (VAXGRAPH, "influencers", "--format", "json", "--study", study)
    loaded = timed("  ingest", VAXGRAPH, "ingest", file, "--all-relevant", "--study", study)
    ranked = timed("  influencers", *asking)
    seconds = loaded.seconds + ranked.seconds
    print(f"command: {seconds:.1f} s", flush=True)
    replies = timed("  by replies, to check a peer", *asking, "--ties", "reply")
    return {
        EVERY_MONTH: {"seconds": [seconds], "rows": json.loads(ranked.output)},
        REPLIES: {"rows": json.loads(replies.output)},
    }


def in_one_process(source: Input) -> Found:
    study, [file] = source.study(), source.files()
    shutil.rmtree(study, ignore_errors=True)
    timing = timed("python", sys.executable, "-c", IN_ONE_PROCESS, study, file)
    return {EVERY_MONTH: {"seconds": [timing.seconds], "rows": json.loads(timing.output)}}


def peer(source: Input, name: str, script: str, *arguments: object) -> tuple[float, dict]:
    python = environment(source.work / name, *PEERS[name]) / "python"
    timing = timed(name, python, SCRIPTS / script, *arguments)
    return timing.seconds, json.loads(timing.output)


def from_file(name: str, script: str, file: tuple[str, str] | None, source: Input) -> Found:
    given = source.made(*file) if file else source.files()[0]
    seconds, answers = peer(source, name, script, given)
    return {question: {"seconds": [seconds], "rows": rows} for question, rows in answers.items()}


def on_raphtory(source: Input) -> Found:
    given = (source.made("ties.parquet", "write_ties"), json.dumps(QUESTIONS), REPEATS)
    _, found = peer(source, "raphtory", "raphtory_windows.py", *given)
    for question, answer in found.items():
        say_loaded("raphtory", question, answer["seconds"])
    return found


def on_study(name: str, interface: Callable, source: Input) -> Found:
    if not source.study().exists():
        by_command(source)
    found = {}
    with interface(source.study()) as ask:
        for question, options in QUESTIONS.items():
            line = " ".join(["influencers", *(f"--{k} {v}" for k, v in options.items())])
            replies = [ask(line) for _ in range(1 + REPEATS)]
            if replies[-1].problem:
                raise SystemExit(f"{line}: {replies[-1].problem}")
            found[question] = {"seconds": [r.seconds for r in replies], "rows": replies[-1].rows}
            say_loaded(name, question, found[question]["seconds"])
    return found


def first_and_again(seconds: list[float]) -> tuple[float, float]:
    return seconds[0], statistics.median(seconds[1:])


def say_loaded(name: str, question: str, seconds: list[float]) -> None:
    first, again = (each * 1000 for each in first_and_again(seconds))
    print(f"{name}, {question}: {first:,.1f} ms, and again {again:,.1f} ms", flush=True)


PARTS = {
    "command": by_command,
    "python": in_one_process,
    "networkx": partial(from_file, "networkx", "pandas_networkx.py", None),
    "open": partial(on_study, "open", in_python),
    "api": partial(on_study, "api", over_http),
    "raphtory": on_raphtory,
    "twarc-network": partial(
        from_file, "twarc-network", "twarc_months.py", ("twarc", "write_twarc")
    ),
    "twitterexplorer": partial(
        from_file, "twitterexplorer", "explorer_months.py", ("twitwi.csv", "write_twitwi")
    ),
}
OURS = ("command", "python", "open", "api")


def agree(ours: list[dict], theirs: list[dict]) -> bool:
    """On the fields that they give. Without interactions, equal degrees may come in any order."""
    if not ours or not theirs:
        return False
    fields = [field for field in FIELDS if field in theirs[0]]

    def comparable(rows: list[dict]) -> list:
        if "interactions" in fields:
            return [[row[field] for field in fields] for row in rows]
        found = []
        for month, own in groupby(rows, lambda row: row["month"]):
            places = [(row["degree"], row["user_id"]) for row in own]
            cut = min(places)[0]
            found.append((month, sorted((n, user if n > cut else "") for n, user in places)))
        return found

    return comparable(ours) == comparable(theirs)


def compare(results: dict[str, Found]) -> bool:
    """Print each ratio and each check, and return whether every check passed."""
    passed, ours = True, [name for name in OURS if name in results]
    for name, found in results.items():
        for question, answer in found.items():
            own = next((each for each in ours if question in results[each]), None)
            if own not in (None, name) and question != "warm-up":
                same = agree(results[own][question]["rows"], answer["rows"])
                verdict = "agree" if same else "DIFFER"
                print(f"{name} and {own} {verdict} on {question}, {len(answer['rows'])} rows")
                passed &= same
    for name in (name for name in ("networkx", *SLOW) if name in results):
        [answer] = results[name].values()
        for own in (own for own in OURS[:2] if own in ours):
            [theirs], [seconds] = answer["seconds"], results[own][EVERY_MONTH]["seconds"]
            print(
                f"{own} ({seconds:.1f} s) is {theirs / seconds:.2f} times as fast as {name} "
                f"({theirs:.1f} s)"
            )
    for own in (own for own in OURS[2:] if own in ours and "raphtory" in results):
        for question in list(QUESTIONS)[1:]:
            times = (first_and_again(results[n][question]["seconds"]) for n in ("raphtory", own))
            first, again = (theirs / seconds for theirs, seconds in zip(*times, strict=True))
            print(f"{own}, {question}: {first:.2f} times as fast as raphtory, again {again:.2f}")
    return passed


@click.command(help=__doc__)
@work_option
@click.option("--tweets", default=1_000_000)
@click.option("--slow-tweets", type=int, help=f"A smaller size for {' and '.join(SLOW)}.")
@click.option("--only", "parts", type=click.Choice(PARTS), multiple=True, default=[*PARTS])
def main(work: Path, tweets: int, slow_tweets: int | None, parts: list[str]) -> None:
    sizes = {tweets: list(parts)}
    slow = [part for part in parts if part in SLOW]
    if slow and slow_tweets not in (None, tweets):
        sizes = {tweets: [p for p in parts if p not in SLOW], slow_tweets: ["command", *slow]}
    passed = True
    for size, chosen in sizes.items():
        print(f"{size:,} labelled tweets", flush=True)
        source = Input(work, size, relevant=1, labelled=True)
        files = {part: source.folder / f"{part}.json" for part in PARTS}
        for part in chosen:
            found = PARTS[part](source)
            files[part].write_text(json.dumps(found))
        passed &= compare({p: json.loads(f.read_text()) for p, f in files.items() if f.exists()})
    if not passed:
        raise SystemExit("Some answers differ.")


if __name__ == "__main__":
    main()
