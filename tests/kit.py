"""Small files and studies for tests."""

import csv
import itertools
import json
import subprocess
import sys
from datetime import UTC, datetime

from click.testing import CliRunner

from vaxgraph import Study
from vaxgraph.cli import main

_serial = itertools.count(1)
COMMAND = [sys.executable, "-c", "from vaxgraph.cli import main; main()"]


def snowflake(when):
    """A new tweet id that carries this time."""
    instant = datetime.fromisoformat(when).replace(tzinfo=UTC)
    return str((int(instant.timestamp() * 1000) - 1288834974657 << 22) + next(_serial))


def tweet(handle, text="vaccine news", when="2021-03-10 12:00:00", **fields):
    when = when if " " in when else f"{when} 12:00:00"
    return {
        "id": snowflake(when),
        "created_at": f"{when}+00:00",
        "username": handle,
        "text": text,
        "lang": "en",
        **fields,
    }


def write_csv(path, rows):
    names = list(dict.fromkeys(name for row in rows for name in row))
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, names)
        writer.writeheader()
        writer.writerows(rows)
    return path


def load(study, rows, **options):
    """Ingest rows as a new file beside the study, and return the counts."""
    path = write_csv(study.path.parent / f"tweets-{next(_serial)}.csv", rows)
    return records(study.ingest(path, **options))[0]


def study_of(folder, *files, **options):
    folder.mkdir(exist_ok=True)
    study = Study(folder / "study")
    for rows in files:
        load(study, rows, **options)
    return study


def records(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def degrees(study, **options):
    return {row["user_id"]: row["degree"] for row in records(study.influencers(**options))}


def cli(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


def printed(*arguments):
    result = cli(*arguments, "--format", "json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def spawn(*arguments, **settings):
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **settings)


def snapshot(folder):
    """Every file of a study that is not the cache or the lock."""
    return {
        path: path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and "cache" not in path.parts and path.name != ".lock"
    }
