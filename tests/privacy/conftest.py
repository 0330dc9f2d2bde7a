"""One study that holds every kind of identifier, and the list of them."""

import re
from dataclasses import dataclass

import polars as pl
import pytest

from tests.kit import tweet, write_csv
from vaxgraph.demo import generate
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.privacy import Pseudonyms
from vaxgraph.study.plain import PlainStudy

TIMELINE = "zorblat_q"


@dataclass
class Planted:
    study: PlainStudy
    state: object
    pseudonyms: Pseudonyms
    identifiers: list[str]
    someone: str

    def found_in(self, text):
        """The identifiers in a text, in any case, and any time of day or link."""
        found = pl.Series([text]).str.extract_many(
            pl.Series([self.identifiers]), ascii_case_insensitive=True
        )
        return {*found[0], *re.findall(r"\d\d:\d\d|@\w+|://(?!www\.gexf|graphml|schemas)", text)}


def _own_tweets():
    """Five accounts that post together, and many authors who write names without an @."""
    together = [
        tweet(
            f"sock{account}puppet",
            f"the vaccine petition number {day} must reach parliament before winter ends",
            f"2021-03-0{day} 10:11:0{account}",
        )
        for day in range(1, 5)
        for account in range(5)
    ]
    gossip = [
        tweet(
            f"gossip{number}er",
            f"{subject} said {TIMELINE} and sock1puppet to Quillon Vashtrel, gladly {number}",
            f"2021-04-{number + 10}",
            stance="anti",
        )
        for number in range(12)
        for subject in ("vaccine", "vaccine jab", "vaccine dose", "lunch")
    ]
    return [*together, *gossip, tweet("loner_77", "vaccine xylophrenia " * 3, stance="anti")]


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    demo, own = generate(600, seed=5), _own_tweets()
    demo.write(folder / "demo.csv", labelled=True)
    handles = sorted({row["username"] for row in own} | {TIMELINE})
    users = [
        {
            "username": handle,
            "name": "Quillon Vashtrel" if handle == TIMELINE else f"Nym{number}orath Belk",
            "bio": f"Bio of nurse {number}",
            "location": "Zanthorpe" if number % 2 else f"Yeldham {number}",
            "url": f"https://home.example/{number}",
            "followers": 7_654_300 + number,
            "party": "Greens" if number % 2 else "Blues",
            "town": "Zanthorpe" if number % 2 else "",
            "passport": f"Passport-X{number}",
        }
        for number, handle in enumerate(handles)
    ]
    timeline = [
        tweet(None, "my vaccine day @loner_77"),
        {"text": "vaccine", "created_at": "someday_x"},
    ]
    study = PlainStudy(folder / "study")
    study.ingest(
        folder / "demo.csv", write_csv(folder / "own.csv", own), write_csv(folder / "u.csv", users)
    )
    study.ingest(write_csv(folder / f"{TIMELINE}.csv", timeline), handle_from_filename=True)
    labels = [{"id": row["id"], "stance": "pro"} for row in own[:6]]
    study.labels_import(*(write_csv(folder / f"{name}.csv", labels) for name in handles[:2]))
    study.topics_fit("gsdmm", topics=3, lang="en")
    study.topics_rename(0, f"what @{TIMELINE} says")
    study.topics_summarise()
    state = Pipeline(StudyFolder(study.path)).for_reading()
    twint = pl.read_csv(folder / "demo.csv", infer_schema=False)
    identifiers = {
        *(
            value
            for name in ("id", "user_id", "username", "name", "tweet")
            for value in twint[name]
        ),
        *(row[name] for row in own for name in ("id", "text")),
        *(str(row[name]) for row in users for name in row if name != "party"),
        *("quillon", "vashtrel", "xylophrenia", "someday_x", folder.name),
    }
    pseudonyms = Pseudonyms.of(StudyFolder(study.path), state)
    return Planted(
        study, state, pseudonyms, sorted({each[:30] for each in identifiers if each}), "loner_77"
    )
