import base64
import csv
import io
import re
from xml.etree import ElementTree

import pytest

from tests.kit import cli, records, snapshot, study_of, tweet, write_csv
from tests.report.planted import (
    FORMULA,
    HUBS,
    MARKUP,
    QUIET,
    SERIES_FILE,
    SPLIT,
    Page,
    rows,
    user_id,
)
from vaxgraph.core.errors import InputError, StudyError
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.pipeline.summary_store import Summary, save_summaries
from vaxgraph.report.publish import page_of

# In a tweet id, a link, a time, a profile or a file's name, or all of one tweet.
TRACES = (
    r"(?i)(?<![.\d])\d{18,}|t\.co|zq\d|12:34|vandermolen|quirin|zarathustra|vaccine poison danger"
)


def said(frame):
    return " ".join(frame.attrs["notes"])


def test_it_names_the_influencers_and_nobody_else(planted):
    page = Page(planted.path / "report.html")
    listed = set(planted.influencers()["handle"])
    named = set(re.findall(r"[a-z]{2}quist", page.source))
    assert named == listed & set(QUIET) < set(QUIET)
    assert not re.search(TRACES + r"|\b77\d{6}55\b", page.source)
    assert page.text.startswith("This report names people")
    assert "report --pseudonyms" in page.text[:200]
    # A name that is no influencer's is not even in the network.
    assert None in page.pictures["network-before"]["graph"]["user"]


def test_pseudonyms_leave_no_identifier_in_the_page_or_the_figures(copy, tmp_path):
    named, folder = Page(copy.path / "report.html"), tmp_path / "figures"
    folder.mkdir()
    (folder / "earlier.csv").touch()
    done = cli("report", "--pseudonyms", "--figures", folder, "--study", copy.path)
    assert "1 earlier file, such as earlier.csv, which may name people" in done.output
    (folder / "earlier.csv").unlink()
    page = Page(copy.path / "report.html")
    files = {path.name: path.read_text("utf-8") for path in folder.iterdir()}
    assert files.keys() == {f"{n}.svg" for n in page.pictures} | {f"{n}.csv" for n in page.sheets}
    key = re.search(r'key = "(\w+)"', (copy.path / "secret.toml").read_text())[1]
    identifiers = [*map(user_id, HUBS + QUIET), "first_voice", "quist", "سلامت_", "detach", key]
    for text in (done.output, page.source, *files.values()):
        # Without the long numbers of a drawing, and the pixels of a heat map.
        text = re.sub(r'\.\d+|base64,[^"]*', "", text).lower()
        assert not re.search(TRACES, text)
        assert [each for each in identifiers if each in text] == []
    assert page.text.startswith("This copy has pseudonyms")
    assert page.findings == named.findings
    assert page.sheets["network-measures"] == named.sheets["network-measures"]
    assert page.pictures.keys() == named.pictures.keys()
    drawn = set(filter(None, page.pictures["network-after"]["graph"]["user"]))
    assert drawn == {row["user"] for row in page.rows("influencers")}
    dots = [(-int(r["interactions"]), r["user"]) for r in page.rows("network-after") if r["user"]]
    assert dots == sorted(dots)

    texts = {
        name: " ".join(ElementTree.fromstring(text).itertext())
        for name, text in files.items()
        if name.endswith(".svg")
    }
    assert "Stance overall" in texts["stance-overall.svg"]
    assert MARKUP[:30] in texts["topics-by-stance.svg"]
    assert "می‌ترسم" in texts["words-fa-anti.svg"]
    assert not any(re.search("<(script|img|a)[ >]", files[name]) for name in texts)
    assert (folder / "words-fa-anti.csv").read_bytes().decode() == page.sheets["words-fa-anti"]


def test_no_cell_of_a_sheet_is_a_formula(planted):
    page = Page(planted.path / "report.html")
    assert all(sheet.startswith("\ufeff") for sheet in page.sheets.values())
    cells = {
        c for text in page.sheets.values() for row in csv.reader(io.StringIO(text)) for c in row
    }
    assert {f"'{FORMULA}", f"'@{FORMULA.lower()}"} <= cells
    assert [
        c for c in cells if re.match(r"[=+@-]", c) and not re.fullmatch(r"-[\d.e-]+|@\w+", c)
    ] == []


def test_out_leaves_the_studys_own_page_and_says_so(copy, tmp_path):
    own, other = copy.path / "report.html", tmp_path / "pass on" / "copy.html"
    before = own.read_bytes()
    notes = said(copy.report(pseudonyms=True, out=other))
    assert f"{own} is unchanged, and may name people" in notes
    assert (own.read_bytes() == before) is True
    assert "first_voice" not in Page(other).source
    files = snapshot(copy.path)
    assert (page_of(Pipeline(copy._folder), True) == other.read_text("utf-8")) is True
    assert (snapshot(copy.path) == files) is True
    # The named page must not pass for the one that was asked for.
    assert "up to date" not in said(copy.report(pseudonyms=True))
    assert "up to date" in said(copy.report(pseudonyms=True))
    (copy.path / "secret.toml").unlink()
    assert "up to date" not in said(copy.report(pseudonyms=True))


def test_a_later_run_keeps_the_series_and_the_split_until_fresh(planted, copy, tmp_path):
    own = copy.path / "report.html"
    expected = records(copy.emotion_correlation(planted.path.with_name(SERIES_FILE)))
    assert Page(own).column("emotion-correlation", "correlation") == pytest.approx(
        [row["correlation"] for row in expected], rel=1e-5
    )
    result = copy.run(write_csv(tmp_path / "more.csv", [next(rows())]))
    assert f"Kept the last report's split ({SPLIT}) and dated series" in said(result)
    assert records(result)[0]["tweets"] == 1201
    assert {"emotion-correlation", "network-after"} <= Page(own).sheets.keys()
    copy.report(fresh=True)
    assert not {"emotion-correlation", "network-after"} & Page(own).sheets.keys()
    assert not (copy.path / "report.json").exists()


def test_the_page_follows_topics_names_and_factors(copy):
    assert "up to date" in said(copy.report(SPLIT))
    copy.topics_rename(2, "Queues at clinics")
    copy.report(SPLIT)
    assert "Queues at clinics" in Page(copy.path / "report.html").text
    copy.topics_factor(2, "personal")
    copy.report(SPLIT)
    page = Page(copy.path / "report.html")
    assert "Factor: personal (chosen)" in page.text
    assert page.column("factors", "tweets") == list(copy.topics_factors(by="all")["tweets"])


def test_a_summary_is_shown_only_if_it_quotes_and_names_nobody(copy):
    model = Pipeline(copy._folder).topics.current
    typical = {row["topic"]: row["id"] for row in records(copy.topics_show(top=1))}

    def shown(kind, *texts):
        stored = [
            Summary(n, t, kind, [typical[n]], 1, None, None, "", 0) for n, t in enumerate(texts)
        ]
        save_summaries(model, dict(enumerate(stored)))
        copy.report(SPLIT)
        page = Page(copy.path / "report.html")
        assert "name someone are not shown" in page.text
        return [text for text in texts if text in page.source]

    retold = "Hope danger nurses science."
    texts = (retold, "Sad vaccine poison danger needle.", "Vandermolen nurses relief.")
    assert shown("generated", *texts) == [retold]
    assert shown("quoted", retold) == []


@pytest.fixture
def small(tmp_path):
    return study_of(tmp_path, [tweet(f"u{n}", "vaccine @u0", f"2021-0{n}-10") for n in (1, 2, 3)])


def test_a_split_that_the_data_no_longer_hold_is_dropped(small):
    small.report("2021-03-01")
    small.forget("u3")
    assert "now lies outside the data" in said(small.report())
    with pytest.raises(InputError, match="leaves one period without data"):
        small.report("2021-03-01")


def test_figures_as_png(small, tmp_path):
    small.report(figures=tmp_path / "figures", image="png")
    header = (tmp_path / "figures" / "stance-overall.png").read_bytes()[:20]
    assert header == base64.b16decode("89504E470D0A1A0A0000000D49484452") + (3 * 520).to_bytes(4)


def test_what_cannot_be_done_is_refused_before_anything_is_written(small, tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "no-chrome"))
    cases = write_csv(tmp_path / "c.csv", [{"date": f"2021-01-0{n}", "cases": 5} for n in (1, 2)])
    for options, words in [
        ({"figures": tmp_path / "figures"}, "needs Chrome"),
        ({"figures": cases}, "is a file"),
        ({"image": "gif"}, "svg, png"),
        ({"out": small.path / "study.toml"}, "ends in .html"),
        ({"columns": "cases"}, "Name the file"),
        ({"series": cases, "columns": "deaths"}, "no column 'deaths'"),
        ({"series": cases}, "no two different values"),
    ]:
        with pytest.raises(InputError, match=words):
            small.report(**options)
    assert not list(small.path.glob("report.*"))
    (small.path / "report.json").write_text("{")
    with pytest.raises(StudyError, match="--fresh"):
        small.report()
