import os
import re
import subprocess
import sys
from collections import Counter
from itertools import combinations

import numpy as np
import polars as pl
import pytest

from tests.kit import load, records, study_of, tweet
from tests.labels.support import TRUTH, TWEETS, draw, label
from tests.report.planted import ANGRY_DAY, DAYS, FORMULA, MARKUP, SPLIT, Page, rows
from vaxgraph import Study
from vaxgraph.core.colours import COLOURS
from vaxgraph.core.result import PeriodNetwork
from vaxgraph.queries import words
from vaxgraph.report import gather_networks
from vaxgraph.report.sections.network import picture


@pytest.fixture(scope="module")
def page(planted):
    return Page(planted.path / "report.html")


def report(study, *arguments):
    study.report(*arguments)
    return Page(study.path / "report.html")


def test_the_findings_are_the_planted_numbers(page):
    for sentence in (
        "80% of 1,200 tweets are about vaccines",
        "share was 80% before the split and 80% after",
        "Of 960 tweets about vaccines, the labels count 50% as pro, 25% as anti and 25% as neutral",
        "The labels are the study's own",
        "too little data to tell whether the network changed at 1 February 2021",
    ):
        assert sentence in page.findings
    # The angry day has 16 tweets, and there are 60 authors: both too few for a finding.
    assert "spiked" not in page.findings
    assert "authors come out" not in page.findings


def test_every_figure_of_the_papers_is_there_with_its_data(page):
    assert (
        {
            *(
                "relevant-share-by-day",
                "stance-by-ten-days",
                "stance-overall",
                "stance-by-attribute-1",
            ),
            *("emotion", "themes", "theme-correlation-anti", "concerns", "brands", "words-en-anti"),
            *("brand-words-en-1", "topic-map", "topics-over-time", "topics-by-stance", "classes"),
            *("tweets-per-author", "class-moves", "influencer-classes", "network-before"),
        }
        <= page.pictures.keys()
        <= page.sheets.keys()
    )


def test_charts_and_sheets_hold_what_the_commands_print(planted, page):
    stance = planted.stance("ten-days")
    assert page.traces("stance-by-ten-days")["anti"]["y"][:6] == list(stance["anti_share"])[:6]
    assert page.column("themes", "tweets") == list(planted.themes()["tweets"])
    assert page.column("influencers", "degree") == list(planted.influencers()["degree"])
    assert page.column("emotion", "anger") == pytest.approx(
        list(planted.emotion("day")["anger"]), rel=1e-5
    )
    assert page.column("topics", "size") == list(planted.topics_list()["size"])
    brand = records(planted.stance("all", brand=FORMULA))[0]
    assert page.column("brands", "anti") == [brand["anti"]] * 2
    assert page.column("brands", "tweets") == [DAYS / 2 * 12] * 2
    moves = {(row["was"], row["became"]): row["share"] for row in page.rows("class-moves")}
    assert moves == {(name, name): "1.0" for name in ("anti", "neutral", "pro")}


def test_the_peak_is_marked_and_weekly_counts_become_daily(page):
    marks = [t for t in page.pictures["emotion"]["data"] if "symbol" in t.get("marker", {})]
    assert [(t["x"], t["marker"]["symbol"]) for t in marks] == [
        (["15 Feb 2021"], ["triangle-down"]),
        (["15 Feb 2021"], ["triangle-up"]),
    ]
    assert page.rows("emotion")[ANGRY_DAY]["anger_stands_out"] == "peak"
    daily = page.column("emotion", f"series: {MARKUP}")
    assert daily == [10.0 * (day // 7 % 4) for day in range(56)] + [None] * 4


def test_clouds_count_the_words_of_one_stance_and_language(page):
    texts = {row["text"] for row in rows() if row["stance"] == "anti" and "vaccine" in row["text"]}
    counts = Counter(word for text in texts for word in set(text.split()))
    cloud = {row["word"]: row for row in page.rows("words-en-anti")}
    for word in ("poison", "mandate", "good"):
        assert int(cloud[word]["tweets"]) == counts[word]
    assert (cloud["poison"]["marked"], cloud["good"]["marked"]) == ("true", "false")
    assert not {"vaccine", "grateful", "https"} & cloud.keys()
    assert {"می‌ترسم", "آمریکا"} <= {row["word"] for row in page.rows("words-fa-pro")}


def test_a_large_study_counts_words_in_a_sample(copy, page, monkeypatch):
    monkeypatch.setattr(words, "MOST_TEXTS", 400)
    sampled = report(copy, "2021-02-02")
    assert (
        0.4 < sampled.column("words-en-pro", "of")[0] / page.column("words-en-pro", "of")[0] < 0.6
    )
    assert "counted in a sample" in sampled.text
    assert "counted in a sample" not in page.text


def test_what_a_measure_rests_on_stands_beside_it(page):
    assert re.search(r'class="remark">Path length, before: [\d.]+% of pairs connected', page.source)


def test_each_note_stands_once(page):
    notes = re.findall(r'<li dir="auto">(.*)</li>', page.source)
    assert len(notes) == len(set(notes)) > 5
    assert page.text.count("960 tweets carry your own stance labels") == 1


def test_the_methods_follow_the_settings(copy, page):
    settings = copy.path / "study.toml"
    settings.write_text(settings.read_text().replace("majority = 60", "majority = 75"))
    for each, majority in ((page, 60), (report(copy), 75)):
        methods = each.rows("methods")[0]["methods"]
        assert f"more than {majority}% of their labelled tweets" in methods
        assert "3 topics by LDA" in methods
        assert "The model" not in methods


def test_guesses_are_called_so_until_a_sample_corrects_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = study_of(tmp_path, TWEETS)
    guessed = report(study)
    assert "the model reads" in guessed.findings
    assert "the true shares may be far off" in guessed.findings
    assert "Corrected shares: this needs a random sample" in guessed.text
    assert "The network before and after: this needs a date" in guessed.text
    assert all(
        "guesses" in guessed.pictures[name]["frame"]["title"]["text"]
        for name in ("stance-overall", "classes")
    )
    label(study, draw(study, 150))
    corrected = report(study)
    row = records(study.stance("all"))[0]
    assert row["anti_low"] < Counter(TRUTH.values())["anti"] / len(TRUTH) < row["anti_high"]
    assert f"{row['anti_corrected']:.0%} are anti" in corrected.findings
    assert f"{row['anti_low']:.0%} to {row['anti_high']:.0%} for anti" in corrected.findings
    dots = corrected.traces("stance-corrected")["anti"]
    assert dots["x"][0] + dots["error_x"]["array"][0] == pytest.approx(row["anti_high"], abs=1e-4)
    assert "stance-corrected-by-ten-days" in corrected.pictures


def test_tweets_without_a_stance_are_not_passed_off_as_retweets(tmp_path):
    posts = [tweet("a", "vaccine", stance="pro") for _ in range(100)]
    posts += [tweet("a", "vaccine", lang="fr"), tweet("a", "RT @b: tea")]
    page = report(study_of(tmp_path, posts))
    assert "Of 100 tweets about vaccines that have a stance, the labels count" in page.findings


def test_a_solar_hijri_study_with_a_gap_and_a_thin_month(tmp_path):
    study = Study(tmp_path / "study")
    study.init("Asia/Tehran", "solar-hijri")
    days = ["2020-09-25"] * 40 + ["2020-11-25"] * 5 + ["2021-01-25", "2021-03-01"] * 40
    load(study, [tweet("a", "واکسن", day, lang="fa", stance="pro") for day in days])
    page = report(study, "1399-11-21")
    layout = page.pictures["stance-by-month"]["layout"]
    assert layout["xaxis"]["categoryarray"][::4] == ["Mehr 1399", "Bahman 1399"]
    assert page.traces("stance-by-month")["pro"]["y"] == [1, None, None, None, 1, 1]
    assert page.traces("relevant-share-by-month")["about vaccines"]["y"] == [
        40,
        None,
        5,
        None,
        40,
        40,
    ]
    # The fifth month begins at 3.5, and 20 of its 30 days have passed.
    assert layout["shapes"][0]["x0"] == pytest.approx(3.5 + 20 / 30)
    assert "4 Mehr 1399 to 11 Esfand 1399" in page.text


@pytest.mark.parametrize(
    ("text", "fields", "finding", "line"),
    [
        ("tea @b", {}, "0 of them about vaccines", "this needs a tweet that matches a keyword"),
        ("vaccine @b", {}, "none is claimed", "Stance over time: this needs a period with 30"),
        ("vaccin", {"lang": "fr"}, "none is claimed", "in a language that the model reads"),
        ("vaccine", {"username": ""}, "none is claimed", "files that name each tweet's author"),
    ],
)
def test_a_study_that_lacks_something_says_what(tmp_path, text, fields, finding, line):
    page = report(study_of(tmp_path, [tweet("a", text) | fields for _ in range(3)]))
    assert finding in page.findings
    assert "%" not in page.findings
    assert line in page.text
    assert ("names people" in page.text) == (text == "vaccine @b")


def test_another_process_writes_the_same_bytes(planted, copy):
    (copy.path / "report.html").unlink()
    code = f"from vaxgraph import Study; Study({str(copy.path)!r}).report({SPLIT!r})"
    subprocess.run(
        [sys.executable, "-c", code], check=True, env=os.environ | {"PYTHONHASHSEED": "5"}
    )
    here, there = ((study.path / "report.html").read_bytes() for study in (planted, copy))
    assert (here == there) is True


def network(users, ties):
    rng = np.random.default_rng(0)
    pairs = pl.DataFrame(rng.integers(users, size=(ties, 2)), ["source", "target"], orient="row")
    pairs = pairs.filter(pl.col("source") != pl.col("target")).cast(pl.String).unique()
    people = pl.DataFrame({"user_id": map(str, range(users)), "interactions": range(users, 0, -1)})
    classes = pl.Series("class", [list(COLOURS)[n % 5] for n in range(users)])
    return PeriodNetwork("", "", 1, people.with_columns(classes), pairs.with_columns(weight=1))


def drawn_as_given(period, names):
    return gather_networks.drawing(period, names, lambda users: users)


def test_every_tied_pair_is_a_line_between_its_users():
    period = network(30, 80)
    drawing = drawn_as_given(period, period.users.select("user_id", user="user_id"))
    traces = picture(drawing, {name: name for name in COLOURS})["data"]
    at = {
        (x, y): re.search(r"\d+", text)[0]
        for dots in traces[4:]
        for x, y, text in zip(dots["x"], dots["y"], dots["hovertext"], strict=True)
    }
    drawn = [
        frozenset(at[line["x"][i + end], line["y"][i + end]] for end in (0, 1))
        for line in traces[:4]
        for i in range(0, len(line["x"]), 3)
    ]
    assert sorted(map(sorted, drawn)) == sorted(
        map(sorted, set(map(frozenset, period.ties[:, :2].rows())))
    )
    assert drawing.complete


def test_a_huge_network_is_cut_to_its_most_active_users():
    nobody = pl.DataFrame(schema={"user_id": pl.String, "user": pl.String})
    drawing = drawn_as_given(network(900, 40_000), nobody)
    assert (drawing.users["interactions"].min(), drawing.pairs.height) == (301, 12_000)
    assert not drawing.complete


# Machado, Oliveira and Fernandes (2009), full severity, on linear RGB.
VISION = {
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
RGB_TO_XYZ = np.array(
    [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
)


def cielab(colour, vision):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    xyz = RGB_TO_XYZ @ np.clip(VISION[vision] @ linear, 0, 1) / RGB_TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISION)
def test_colour_blind_readers_can_tell_the_classes_apart(vision):
    for first, second in combinations(COLOURS.values(), 2):
        assert np.linalg.norm(cielab(first, vision) - cielab(second, vision)) > 20, (first, second)
