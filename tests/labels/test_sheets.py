import csv
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from tests.kit import load, printed, records, study_of, tweet
from tests.labels.support import IDS, draw, label, stored
from vaxgraph.core.errors import InputError, NoDataError
from vaxgraph.pipeline.stages import Pipeline

AWKWARD = [
    '=HYPERLINK("x") vaccine',
    '@sam +vaccine, "quoted"\nand a second line',
    "<r><t>vaccine</t></r>",
    "واکسن نمی‌زنم ۱۲۳ 😷",
]


def test_sheets_are_blind_and_inert_and_come_back_whole(tmp_path):
    rows = [tweet("a", text, lang="fa" if "😷" in text else "en") for text in AWKWARD]
    study, texts = study_of(tmp_path, rows), {row["id"]: row["text"] for row in rows}
    book, plain = tmp_path / "ali.xlsx", tmp_path / "sara.csv"
    assert printed("labels", "sample", book, "--study", study.path)[0]["tweets"] == 4
    printed("labels", "sheet", 1, plain, "--study", study.path)

    opened = openpyxl.load_workbook(book)
    header, *cells = opened["tweets"].iter_rows()
    assert [cell.value for cell in header] == ["row", "id", "text", "stance", "comment"]
    assert {row[1].value: row[2].value.strip() for row in cells} == texts
    assert {cell.data_type for row in cells for cell in row[1:3]} == {"s"}
    assert [row[2].alignment.readingOrder for row in cells if "😷" in row[2].value] == [2]
    [choices] = opened["tweets"].data_validations.dataValidation
    assert (str(choices.sqref), choices.formula1) == ("D2:D5", '"anti,neutral,pro"')
    guide = " ".join(row[0] for row in opened["guide"].values)
    assert "sarcasm" in guide and "کنایه" in guide
    for row in cells:
        assert row[3].value is None
        row[3].value = "anti"
    opened.save(book)

    assert plain.read_bytes().startswith(b"\xef\xbb\xbf")
    with plain.open(encoding="utf-8-sig", newline="") as file:
        lines = list(csv.reader(file))
    assert [line[1] for line in lines[1:5]] == [f"x{row[1].value}" for row in cells]
    assert not any(cell.startswith(("=", "@", "+", "-")) for line in lines for cell in line)
    assert any("sarcasm" in line[-1] for line in lines)
    with plain.open("w", encoding="utf-8", newline="") as file:
        filled = [[*line[:3], "pro", *line[4:]] for line in lines[1:5]]
        csv.writer(file, delimiter=";").writerows([lines[0], *filled, *lines[5:]])

    printed("labels", "import", book, plain, "--study", study.path)
    given = {"ali": "anti", "sara": "pro"}
    assert stored(study) == {(who, id): given[who] for who in given for id in texts}


def test_a_draw_is_seeded_keeps_to_its_slice_and_asks_nothing_twice(study):
    first = draw(study, 50, lang="fa", seed=4)
    assert len(set(first)) == 50 and set(first) < set(IDS[::3]) and first != sorted(first)
    next(study.path.glob("labels/sample-*")).unlink()
    assert draw(study, 50, lang="fa", seed=4) == first
    label(study, first)
    assert set(draw(study, 500, lang="fa")) == set(IDS[::3]) - set(first)
    counts = study.labels_list("samples")[["tweets", "by_people", "drawn_from"]]
    assert counts.to_numpy().tolist() == [[50, 50, 200], [150, 0, 200]]


def test_an_informative_sample_holds_the_closest_calls_once_each(study):
    load(study, [tweet("a", "vaccines are poison, never take one") for _ in range(3)])
    tweets = Pipeline(study._folder).update().tweets().collect()
    chances = tweets.select("id", "text", pl.concat_list("p_anti", "p_neutral", "p_pro")).rows()
    margins = {id: sorted(p)[2] - sorted(p)[1] for id, _, p in chances}
    chosen = draw(study, 20, kind="informative")
    assert max(margins[id] for id in chosen) <= min(margins[id] for id in set(IDS) - set(chosen))
    assert len(draw(study, 1000, kind="informative")) == 601


def test_refusals_draw_nothing(study):
    Path("done.xlsx").write_text("hours of work")
    for file, options, error, cause in [
        ("done.xlsx", {}, InputError, "exists"),
        ("a.txt", {}, InputError, ".xlsx or a .csv"),
        ("a.csv", {"stance": "anti"}, InputError, "chosen by the model's stance"),
        ("a.csv", {"guide": "none.txt"}, InputError, "none.txt"),
        ("a.csv", {"month": "2020-01"}, NoDataError, "no tweet left"),
    ]:
        with pytest.raises(error, match=cause):
            study.labels_sample(file, **options)
    assert Path("done.xlsx").read_text() == "hours of work"
    assert records(study.labels_list("samples")) == []
