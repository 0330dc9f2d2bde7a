"""Tables in each format, hostile texts, and the files that an export must leave alone."""

import csv

import networkx as nx
import openpyxl
import pandas as pd
import polars as pl
import pytest

from tests.kit import cli, snapshot, study_of, tweet
from vaxgraph import Study
from vaxgraph.core.errors import InputError, NoDataError
from vaxgraph.export import files, workbook

PERSIAN = "واکسن می‌زنم، «حتماً»"
HOSTILE = [
    '=HYPERLINK("http://example.invalid","x") vaccine',
    "{=1+1} vaccine {=2}",
    "<r>vaccine</r>",
    " +cmd|' /C calc'!A0 vaccine",
    '<script>alert("vaccine")</script> #<b> & ]]>',
    "vaccine'}) MATCH (n) DETACH DELETE n // $ties {}",
    'vaccine \x01\x1b[31m,"quoted"\nnext line',
]
NAMES = ['=1+1 <b>"x"&</b>', "bell\x01", "bell\x02", "two\nlines {}"]


@pytest.fixture(scope="module")
def rows():
    return [
        *(tweet("a", f"@b vaccine {number}", stance="anti") for number in range(3)),
        tweet("a", "@c vaccine", "2021-04-02", reply_to_username="c", stance="anti"),
        tweet("b", PERSIAN, lang="fa", stance="pro"),
        *(tweet("d", text) for text in HOSTILE),
        tweet("a", "nothing on the subject @d"),
        tweet("c", "vaccine without an id", "2021-05-05") | {"id": ""},
    ]


@pytest.fixture(scope="module")
def study(rows, tmp_path_factory):
    odd = [tweet(None, "@a vaccine", "2021-06-01", user_id=name, name=name) for name in NAMES]
    users = [{"username": "a", "<party> & {}": '=A1 <i>"\x03'}]
    return study_of(tmp_path_factory.mktemp("files"), rows, odd, users)


def listed(folder):
    return [path.name for path in folder.iterdir()]


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_three_mentions_weigh_three_and_the_kind_is_an_attribute(study, tmp_path):
    study.export(tmp_path / "all.gexf", until="2021-06-01")
    graph = nx.read_gexf(tmp_path / "all.gexf")
    found = {(a, b): (tie["weight"], tie["kind"]) for a, b, tie in graph.edges(data=True)}
    assert found == {("@a", "@b"): (3, "mention"), ("@a", "@c"): (1, "reply")}
    study.export(tmp_path / "replies.gexf", ties="reply")
    assert list(nx.read_gexf(tmp_path / "replies.gexf").edges("@a", "kind")) == [
        ("@a", "@c", "reply")
    ]
    assert " type=" not in (tmp_path / "replies.gexf").read_text("utf-8").partition("<edges>")[2]


@pytest.mark.parametrize(
    ("name", "read"), [("a.gexf", nx.read_gexf), ("a.graphml", nx.read_graphml)]
)
def test_markup_and_control_characters_stay_text_in_xml(study, tmp_path, name, read):
    study.export(tmp_path / name, month="2021-06")
    graph = read(tmp_path / name)
    pictured = str.maketrans("\x01\x02\x03", "␁␂␃")
    own = study.to_networkx(month="2021-06")
    assert len(own) == len(NAMES) + 1
    assert any("<b>" in user for user in own) and any("\x01" in user for user in own)
    assert set(graph.edges) == {(source.translate(pictured), "@a") for source, _ in own.edges}
    assert graph.nodes["@a"]["attr_party"] == '=A1 <i>"␃'


def test_csv_has_the_mark_and_no_formula(study, rows, tmp_path):
    result = cli("export", tmp_path / "tweets.csv", "--study", study.path, "--month", "2021-03")
    assert "Excel rounds" in result.stderr
    assert (tmp_path / "tweets.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    found = {row["id"]: row for row in read_csv(tmp_path / "tweets.csv")}
    assert len(found) == 4 + len(HOSTILE)
    assert found[rows[4]["id"]]["text"] == PERSIAN
    assert found[rows[4]["id"]]["link"].endswith(f"/status/{rows[4]['id']}")
    texts = {row["text"] for row in found.values()}
    for text in map(str.strip, HOSTILE):
        assert any(each.replace("' ", "'", 1) == "'" * (text[0] in "=+") + text for each in texts)
    for table in ("users", "ties"):
        study.export(tmp_path / "more.csv", table=table)
        cells = [cell for row in read_csv(tmp_path / "more.csv") for cell in row.values()]
        assert any("=1+1" in cell for cell in cells)
        assert not any(cell.startswith("=") for cell in cells)


def test_a_workbook_keeps_ids_and_texts_as_text(study, rows, tmp_path):
    study.export(tmp_path / "tweets.xlsx", month="2021-03")
    sheet = openpyxl.load_workbook(tmp_path / "tweets.xlsx").active
    assert {cell.data_type for row in sheet.iter_rows() for cell in row} == {"s", "n"}
    names, *values = sheet.values
    found = {row[0]: row[names.index("text")] for row in values}
    assert found[rows[4]["id"]] == PERSIAN
    assert {text.strip() for text in found.values()} >= {text.strip() for text in HOSTILE[:-1]}


@pytest.mark.parametrize("table", ["tweets", "users", "ties", "ids"])
def test_parquet_and_pandas_hold_the_same_table(study, tmp_path, table):
    path = tmp_path / "table [1].parquet"
    summary = study.export(path, table=table)
    stored, frame = pl.read_parquet(path.read_bytes()), study.to_pandas(table)
    assert pl.from_pandas(frame).equals(stored)
    assert summary["rows"][0] == len(frame) > 3


def test_ids_are_real_and_have_only_labels(study, rows, tmp_path):
    notes = study.export(tmp_path / "share.ids", until="2021-06-01").attrs["notes"]
    found = read_csv(tmp_path / "share.ids")
    assert {row["id"] for row in found} == {row["id"] for row in rows[:-2]}
    labels = ["stance", "stance_source", "happiness", "anger", "themes", "concerns", "brands"]
    assert list(found[0]) == ["id", *labels]
    assert notes[0].startswith("1 tweets are left out")
    with pytest.raises(NoDataError, match="None of these tweets has an id"):
        study.to_pandas("ids", month="2021-05")


def test_a_study_without_authors_has_tweets_and_no_network(tmp_path):
    study = Study(tmp_path / "study")
    study.ingest(pd.DataFrame({"id": ["1"], "date": ["2021-03-01"], "text": ["vaccine"]}))
    assert study.to_pandas()["text"].tolist() == ["vaccine"]
    with pytest.raises(NoDataError, match="None of these tweets has an id"):
        study.export(tmp_path / "a.ids")
    with pytest.raises(NoDataError, match="has an author"):
        study.export(tmp_path / "a.gexf")
    assert listed(tmp_path) == ["study"]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.pdf", [], ".gexf, .graphml, .csv"),
        ("a", [], "The extension picks the format"),
        ("missing/a.csv", [], "There is no folder"),
        ("folder.csv", [], "is a folder"),
        ("a.ids", ["--pseudonyms"], "ids cannot have pseudonyms"),
        ("a.csv", ["--table", "ids", "--pseudonyms"], "ids cannot have pseudonyms"),
        ("a.ids", ["--table", "users"], "Leave out --table"),
        ("a.gexf", ["--table", "users"], "Leave out --table"),
        ("a.csv", ["--by", "month"], "users and ties"),
    ],
)
def test_a_bad_request_is_refused_before_any_work(
    study, tmp_path, monkeypatch, name, options, message
):
    (tmp_path / "folder.csv").mkdir()
    monkeypatch.delattr(files, "Pipeline")
    result = cli("export", tmp_path / name, *options, "--study", study.path)
    assert (result.exit_code, message in result.stderr) == (1, True), result.stderr
    assert listed(tmp_path) == ["folder.csv"]


def test_the_study_and_its_inputs_are_never_replaced(study, tmp_path):
    before = snapshot(study.path.parent)
    loaded = next(study.path.parent.glob("tweets-*.csv"))
    (tmp_path / "input.csv").symlink_to(loaded)
    (tmp_path / "settings.csv").symlink_to(study.path / "study.toml")
    for path in (loaded, *tmp_path.iterdir(), next(study.path.glob("records/*/posts-*"))):
        with pytest.raises(InputError, match=r"study's (inputs|own files)"):
            study.export(path, overwrite=True)
    assert snapshot(study.path.parent) == before


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.xlsx"])
def test_only_an_earlier_export_is_replaced_unasked(study, tmp_path, name):
    path = tmp_path / name
    path.write_bytes(b"date,cases\n2021-01-01,\xff\n")
    with pytest.raises(InputError, match="--overwrite"):
        study.export(path)
    study.export(path, table="users", overwrite=True)
    assert study.export(path, table="ties")["table"][0] == "ties"


def test_an_export_that_someone_has_coded_is_kept(study, tmp_path):
    study.export(path := tmp_path / "a.csv")
    pd.read_csv(path).assign(my_code=1).to_csv(path, index=False)
    with pytest.raises(InputError, match="--overwrite"):
        study.export(path)


def test_a_failed_export_leaves_the_earlier_one(study, tmp_path, monkeypatch):
    study.export(path := tmp_path / "a.xlsx")
    earlier = path.read_bytes()
    monkeypatch.setattr(workbook, "_MOST_ROWS", 3)
    with pytest.raises(InputError, match="Excel holds 3 rows"):
        study.export(path)
    assert (listed(tmp_path), path.read_bytes()) == (["a.xlsx"], earlier)
