from xml.etree import ElementTree

import pytest

from tests.kit import study_of, tweet
from tests.report.planted import MARKUP, PERSIAN, Page

# The left edge of each letter of a word, wherever in an element it is drawn.
LEFT_EDGES = """(element, word) => {
    const text = [...element.querySelectorAll("text")].find((t) => t.textContent.includes(word));
    const start = text.textContent.indexOf(word);
    return [...word].map((_, i) => text.getExtentOfChar(start + i).x);
}"""


@pytest.fixture(scope="module")
def page(visit, planted):
    return visit(planted.path / "report.html")


def drawn(page, name):
    chart = page.locator(f"#{name}")
    chart.scroll_into_view_if_needed()
    chart.locator(".main-svg").first.wait_for()
    return chart


def point_at(page, mark):
    """Move the mouse to a mark. Plotly lays a sheet over its marks, so `hover` would wait."""
    box = mark.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def saved(page, name, kind):
    with page.expect_download() as download:
        page.click(f".save[data-name={name}] [value={kind}]")
    assert download.value.suggested_filename == f"{name}.{kind}"
    return download.value.path().read_bytes()


def test_the_contents_bar_leads_to_charts_that_are_drawn_on_arrival(page):
    assert page.locator("#network-before .main-svg").count() == 0
    page.click("nav >> text=Network")
    page.locator("#network-before .point").first.wait_for()
    page.locator("nav [aria-current]", has_text="Network").wait_for()
    assert page.locator("#network-before .point").count() == 65


def test_a_tab_shows_its_figure_alone(page):
    page.click("#attention-section >> text=By day")
    assert drawn(page, "relevant-share-by-day").is_visible()
    assert not page.locator("#relevant-share-by-ten-days").is_visible()


def test_each_button_saves_its_kind_of_file(page, planted):
    svg = ElementTree.fromstring(saved(page, "stance-overall", "svg"))
    assert {"Stance overall", "50%", "anti"} <= {t.strip("\u2068\u2069") for t in svg.itertext()}
    assert saved(page, "stance-overall", "png").startswith(b"\x89PNG")
    sheet = Page(planted.path / "report.html").sheets["influencers"]
    assert saved(page, "influencers", "csv").decode() == sheet


def test_the_month_is_chosen_by_button_list_or_bar(page, planted):
    def first_degree():
        return int(
            page.locator("#ranking tbody:visible tr").first.locator("td").nth(1).inner_text()
        )

    chart = drawn(page, "influencer-classes")
    degrees = list(planted.influencers(top=1)["degree"])
    page.select_option("#month", label="January 2021")
    assert page.is_disabled("#earlier")
    page.click("#later")
    assert (page.input_value("#month"), first_degree()) == ("1", degrees[1])
    page.click("#earlier")
    assert page.input_value("#month") == "0"
    chart.scroll_into_view_if_needed()
    point_at(page, chart.locator(".point").last)
    chart.locator(".legendtitletext", has_text="Mar 2021").wait_for()
    page.mouse.down()
    page.mouse.up()
    page.locator("#later:disabled").wait_for()
    assert first_degree() == degrees[2] != degrees[1]


def test_the_networks_can_be_searched_pointed_at_and_zoomed(page):
    chart = drawn(page, "network-before")
    ring = chart.locator(".scatterlayer .trace").last.locator(".point")

    def width():
        return chart.evaluate("({ layout: { xaxis } }) => xaxis.range[1] - xaxis.range[0]")

    page.fill("#search", "nobody")
    assert page.inner_text("#sought").startswith("No influencer")
    for name, shown in ((PERSIAN, PERSIAN), ("<IMG", MARKUP.lower())):
        page.fill("#search", name)
        assert page.inner_text("#sought") == "Found: 1 before, 1 after."
        chart.scroll_into_view_if_needed()
        point_at(page, ring)
        chart.locator(".hovertext", has_text=shown).wait_for()
    page.fill("#search", "")
    assert chart.locator(".point").count() == 65
    page.mouse.down()
    page.mouse.up()
    page.wait_for_function("() => document.querySelectorAll('#network-before .point').length > 65")

    whole, buttons = width(), page.locator("figure:has(#network-before) .zoom button")
    buttons.nth(0).click()
    assert width() == pytest.approx(0.6 * whole, rel=0.02)
    buttons.nth(1).click()
    buttons.nth(1).click()
    assert width() > 1.5 * whole
    buttons.nth(2).click()
    assert (width(), chart.locator(".point").count()) == (pytest.approx(whole, rel=0.02), 65)


def test_persian_is_joined_and_runs_right_to_left(page):
    page.click("#words-section >> text=Persian")
    for name, word in (("words-fa-anti", "عوارض"), ("topics-by-stance", "عوارض")):
        edges = drawn(page, name).evaluate(LEFT_EDGES, word)
        assert edges == sorted(set(edges), reverse=True)
    # In any font, these letters are narrower joined than each in its isolated form.
    joined, apart = drawn(page, "words-fa-anti").evaluate(
        """(chart, word) => {
            const spans = [...chart.querySelectorAll("tspan")];
            const span = spans.findLast((each) => each.textContent.includes(word));
            const probe = span.parentNode.appendChild(span.cloneNode());
            probe.textContent = [...word].join("\\u200c");
            const widths = [span, probe].map((each) => each.getComputedTextLength());
            probe.remove();
            return widths;
        }""",
        "بیمارستان",
    )
    assert 0 < joined < 0.85 * apart


def test_printing_draws_every_chart_and_users_words_stay_text(page):
    page.evaluate("() => dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".chart:not(:has(.main-svg))").count() == 0
    for name in ("emotion", "brands", "stance-by-attribute-1", "topics-over-time"):
        assert MARKUP[:30] in page.locator(f"#{name}").text_content()
    names = page.locator("#ranking bdi").all_text_contents()
    assert {f"@{MARKUP.lower()}", "@'}) detach delete n //\ufffd\ufffd"} <= set(names)
    assert page.locator("img").count() == 0
    assert page.evaluate("window.hacked") is None


def test_nothing_is_wider_than_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 800})
    chart = drawn(page, "emotion")
    page.wait_for_function("() => document.querySelector('#emotion .main-svg').clientWidth < 360")
    assert chart.bounding_box()["width"] < 360
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_long_sparse_study_opens_on_its_busy_time(visit, tmp_path):
    days = ["2012-01-05"] + ["2021-03-10", "2021-07-10"] * 40
    study = study_of(tmp_path, [tweet("a", "vaccine", day, stance="pro") for day in days])
    study.report()
    page = visit(study.path / "report.html")
    tick = drawn(page, "relevant-share-by-month").locator(".xtick text").first
    assert tick.text_content() == "Dec 2020"
    page.check("#whole")
    assert tick.text_content() == "2012"
