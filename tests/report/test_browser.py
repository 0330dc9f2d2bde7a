from dataclasses import replace

import polars as pl

from tests.report.samples import MARKUP, PERSIAN, make_findings, network
from vaxgraph.core.result import Result
from vaxgraph.report.findings import Findings


def rows(page, selector):
    texts = page.locator(f"{selector} tbody:visible tr").all_inner_texts()
    return [" ".join(text.split()) for text in texts]


def point_at(page, mark):
    """Move the mouse to a mark. Plotly lays a sheet over its marks, so `hover` would wait."""
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def hover_user(page, number, words):
    # The most active user is drawn last.
    point_at(page, page.locator("#before-chart .point").nth(-1 - number))
    label = page.locator("#before-chart .hovertext", has_text=words)
    label.wait_for(timeout=10_000)
    return label


def test_the_page_shows_the_findings(visit):
    findings = make_findings()
    page = visit(findings)
    assert page.locator(".headline dd").all_inner_texts() == ["12,345", "2,106", "321", "654"]
    for name, place in [("status", "header")] + [
        (name, f"#{name}") for name in ("stance", "classes", "influencers", "comparison")
    ]:
        notes = page.locator(f"{place} .notes li").all_inner_texts()
        assert notes == list(getattr(findings, name).notes)
    assert page.locator("#stance-chart .scatterlayer .point").count() == 3 * 4
    assert page.locator("#before-chart .point").count() == 60
    assert page.locator("#after-chart .point").count() == 55
    assert "2021-02-15" in page.locator("#stance-chart .annotation").text_content()
    assert page.get_by_text("Description, not a test").is_visible()
    assert rows(page, "#measures")[2:5] == [
        "Length 45 days 106 days",
        "Users 60 55",
        "Ties 200 200",
    ]
    assert page.locator("#measures .measure .n").all_inner_texts() == [
        *("25.88", "21.52", "0.107", "0.00021", "0.000", "0.230"),
        *("2.07", "2.41", "undefined", "−0.097"),
    ]
    assert page.get_by_text("before: only one class").is_visible()
    page.click("#stance summary")
    assert rows(page, "#stance")[1:3] == [
        "2021-02 1,200 1,200 16.7% 33.3% 50.0%",
        "2021-03 no data",
    ]
    with page.expect_download() as download:
        page.click("#stance-chart .modebar-btn")
    assert download.value.path().read_text(encoding="utf-8").startswith("<svg")


def test_the_month_chooser_opens_on_the_busiest_month_and_skips_empty_ones(visit):
    page = visit(make_findings())
    assert rows(page, "#ranking")[0] == "1 @first_voice 1,200 read as anti 1,200 1,200 1,200"
    page.click("#later")
    assert page.input_value("#month") == "2021-04"
    assert len(rows(page, "#ranking")) == 6
    page.select_option("#month", "2021-01")
    assert rows(page, "#ranking")[0].startswith("1 @first_voice 600")
    assert page.is_disabled("#earlier")
    point_at(page, page.locator("#influencers-chart .point").last)
    page.locator("#influencers-chart .legendtitletext", has_text="2021-05").wait_for()
    page.mouse.down()
    page.mouse.up()
    assert rows(page, "#ranking")[0].startswith("1 @first_voice 300")
    assert page.is_disabled("#later")


def test_users_words_stay_text_and_persian_runs_right_to_left(visit):
    page = visit(make_findings())
    assert page.locator("#ranking tbody:visible bdi").nth(1).inner_text() == f"@{MARKUP}"
    assert MARKUP in hover_user(page, 1, "script").text_content()
    assert hover_user(page, 50, "Unnamed user").text_content().endswith("98 interactions")
    left_edges = hover_user(page, 2, PERSIAN).evaluate(
        """(label, word) => {
            const text = label.querySelector("text"), start = text.textContent.indexOf(word);
            return [0, 4, 7].map((i) => text.getExtentOfChar(start + i).x);
        }""",
        PERSIAN,
    )
    assert left_edges == sorted(left_edges, reverse=True)
    assert page.locator("#classes .notes li:dir(rtl)").count() == 1
    assert page.locator("img").count() == 0
    assert page.evaluate("window.hacked") is None


def test_a_long_sparse_study_opens_on_its_busy_months_and_fits_a_phone(visit):
    page = visit(make_findings([3, None] * 60 + [900] * 20), width=360)
    first_tick = page.locator("#classes-chart .xtick text").first
    assert first_tick.text_content() > "2019"
    page.locator(".all-months").first.check()
    assert first_tick.text_content() < "2012"
    page.locator(".all-months").last.uncheck()
    assert first_tick.text_content() > "2019"
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_study_without_authors_says_what_is_missing(visit):
    full = make_findings()
    page = visit(Findings(full.status, full.stance, missing=("The files name no authors.",)))
    assert page.get_by_text("The files name no authors.").is_visible()
    assert page.locator("section").count() == page.locator(".chart").count() == 1


def test_empty_results_read_as_empty(visit):
    full = make_findings()
    nothing = make_findings((0, 0, 1))
    page = visit(
        replace(
            full,
            stance=Result(nothing.stance.table.filter(pl.col("tweets") == 0)),
            classes=Result(nothing.classes.table.filter(pl.col("users") == 0)),
            influencers=Result(full.influencers.table.clear()),
            networks=(network(0, 0), network(3, 0)),
        )
    )
    assert page.locator("section .empty").count() == 4
    assert page.locator("#after-chart .point").count() == 3
