"""Intrusion sheets, filled in by a rater who knows the planted subjects."""

import csv
from collections import Counter

import openpyxl
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

from tests.kit import records
from tests.topic_study.planted import WORDS, copy_of
from vaxgraph.core.errors import InputError


def subject_of(text):
    words = text.replace(",", "").split()
    return Counter(s for word in words for s in WORDS if word in WORDS[s].split()).most_common(1)


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def odd_one(row):
    found = [subject_of(row[letter]) for letter in "ABCDEF"]
    [letter] = [
        letter for letter, own in zip("ABCDEF", found, strict=True) if found.count(own) == 1
    ]
    return letter


@pytest.fixture(scope="module")
def sheets(fitted, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheets")
    study = copy_of(fitted, folder)
    for name in ("words.csv", "words.xlsx"):
        study.topics_sheet(folder / name)
    study.topics_sheet(folder / "topics.csv", task="topic", size=40)
    # The keys stay with their model.
    study.topics_fit(topics=3)
    return study, folder


def answered(folder, answer=odd_one):
    return [row | {"intruder": answer(row)} for row in read(folder / "words.csv")]


def test_scores_and_intervals(sheets):
    study, folder = sheets
    right = answered(folder)
    wrong = [row | {"intruder": "A" if row["intruder"] != "A" else "B"} for row in right[:2]]
    scored = study.topics_score(pd.DataFrame(right), pd.DataFrame(wrong + right[2:]))
    assert scored["rater"].tolist() == ["(all)", "frame 1", "frame 2"]
    assert scored["share"].tolist() == pytest.approx([0.8, 1, 0.6])
    assert scored["chance"].tolist() == pytest.approx([1 / 6] * 3)
    for row, found in zip(records(scored), (4, 5, 3), strict=True):
        wilson = proportion_confint(found, 5, method="wilson")
        assert (row["low"], row["high"]) == pytest.approx(wilson, abs=1e-4)
    by_topic = study.topics_score(pd.DataFrame(wrong + right[2:]), view="topics")
    assert sorted(by_topic["share"]) == [0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("written", "saving"),
    [
        (lambda row: f" {odd_one(row).lower()}) ", {"sep": ";", "encoding": "utf-8-sig"}),
        (lambda row: row[odd_one(row)].upper(), {"sep": "\t", "encoding": "utf-16"}),
        (lambda row: "ABCDEF".index(odd_one(row)) + 1.0, {}),
        (lambda row: "۱۲۳۴۵۶"["ABCDEF".index(odd_one(row))], {}),
    ],
)
def test_sheets_as_people_save_them(sheets, written, saving, tmp_path):
    study, folder = sheets
    table = pd.DataFrame(answered(folder, written)).iloc[::-1, ::-1].rename(columns=str.title)
    table.to_csv(tmp_path / "sara.csv", index=False, **saving)
    [row] = records(study.topics_score(tmp_path / "sara.csv"))
    assert (row["answers"], row["found"], row["model"]) == (5, 5, "wide")


def test_a_workbook_with_a_blank(sheets, tmp_path):
    study, folder = sheets
    book = openpyxl.load_workbook(folder / "words.xlsx")
    for number, row in enumerate(answered(folder)[1:], 3):
        book["questions"].cell(number, 9, row["intruder"])
    book.save(tmp_path / "ali.xlsx")
    scored = study.topics_score(tmp_path / "ali.xlsx")
    assert (scored["answers"][0], scored["found"][0]) == (4, 4)
    assert "1 answers are blank" in scored.attrs["notes"][-1]


def test_a_tweets_own_topic_is_offered_and_is_never_the_intruder(sheets):
    study, folder = sheets
    rows = read(folder / "topics.csv")
    for row in rows:
        own = subject_of(row["text"])[0][0]
        [row["intruder"]] = [letter for letter in "ABCD" if subject_of(row[letter])[0][0] == own]
    assert len({row["intruder"] for row in rows}) == 4
    [scored] = records(study.topics_score(pd.DataFrame(rows)))
    assert (scored["answers"], scored["found"], scored["chance"]) == (40, 0, 0.25)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.assign(intruder="G"), "row 1 holds 'g'"),
        (lambda table: table.assign(intruder=None), "holds no answers"),
        (lambda table: table.drop(columns="question"), "needs the columns"),
        (lambda table: table.assign(question="q0-1"), "no key for the question q0-1"),
        (lambda table: pd.concat([table, table]), "twice"),
    ],
)
def test_a_spoilt_sheet_is_refused(sheets, change, message):
    study, folder = sheets
    with pytest.raises(InputError, match=message):
        study.topics_score(change(pd.DataFrame(answered(folder))))


def test_a_sheet_is_never_overwritten(sheets):
    study, folder = sheets
    with pytest.raises(InputError, match="exists"):
        study.topics_sheet(folder / "words.csv")
