"""A server with --pseudonyms and a token, searched for everything that identifies anyone."""

import json
import re
import shutil

import httpx
import polars as pl
import pytest
from playwright.sync_api import sync_playwright

from tests.api.support import ASKED, every_file, serving
from vaxgraph import Study
from vaxgraph.api.routes import path_of

TOKEN = "a secret of the tests"
NAMED_REPORT = "<p>quillon_vex is named here</p>"


@pytest.fixture(scope="module")
def server(study, tmp_path_factory):
    own = Study(shutil.copytree(study.path, tmp_path_factory.mktemp("unnamed") / "study"))
    (own.path / "report.html").write_text(NAMED_REPORT)
    # As in a study of 0.2.0.
    (own.path / "secret.toml").unlink()
    before, series = every_file(own.path), study.path.parent / "cases.csv"
    with serving(own, "--pseudonyms", "--series", series, VAXGRAPH_TOKEN=TOKEN) as running:
        running.headers["authorization"] = f"Bearer {TOKEN}"
        yield running
    assert every_file(own.path) == before


@pytest.fixture(scope="module")
def found_in(study):
    given = pl.read_csv(study.path.parent / "demo.csv", infer_schema=False)
    words = {*given["id"], *given["user_id"], *given["username"].str.to_lowercase()}
    words |= {"quillon_vex", "marrowby_jin", "ardeshir", "wilhelmina"}
    phrases = pl.concat([given["name"], given["tweet"].filter(given["tweet"].str.len_chars() > 40)])
    phrases = pl.concat([phrases, given["link"], pl.Series([str(study.path.parent.parent)])])
    phrases = phrases.drop_nulls().unique().implode()

    def search(response):
        text = f"{response.text} {json.loads(response.headers.get('x-notes', '[]'))}"
        quoted = pl.Series([text]).str.extract_many(phrases)[0].to_list()
        times = re.findall(r"202[01]-\d\d-\d\d[T ]\d\d:\d\d", text)
        return [*words.intersection(re.findall(r"(?<![\w.])\w+", text.lower())), *quoted, *times]

    return search


@pytest.fixture(scope="module")
def pair(server):
    """Two users, of whom the first addresses the second. Their order in rows follows the key."""
    tie = server.rows("/coordination?view=pairs")[0]
    one, other = tie["source"], tie["target"]
    return (one, other) if server.rows(f"/tweets?user={one}&to={other}") else (other, one)


def test_no_route_gives_an_identifier(server, found_in, pair):
    targets = [
        f"{path_of(name)}?{query}".replace("quillon_vex", pair[0]).replace("marrowby_jin", pair[1])
        for name, queries in ASKED.items()
        for query in queries
        if name != "rejected"
    ]
    for target in [*targets, f"/users/{pair[0]}", "/", "/health", "/openapi.json"]:
        response = server.get(target)
        assert (target, response.status_code, found_in(response)) == (target, 200, [])
        assert len(response.content) > len("[{}]\n")
    assert server.get("/rejected").status_code == 404


def test_the_search_finds_what_it_seeks(study, found_in):
    named = study.tweets(limit=1).to_json(force_ascii=False, date_format="iso")
    assert len(found_in(httpx.Response(200, text=named))) >= 4


def test_a_real_name_is_refused_like_any_other(server, study, pair):
    user = study.influencers(top=1).iloc[0]
    for form in (
        "/users/{}",
        "/tweets?user={}",
        f"/tweets?user={pair[0]}&to={{}}",
        "/stance?theme={}",
    ):
        answers = {
            (response.status_code, response.text.replace(name, "NAME"))
            for name in (user["handle"], "nobody_at_all")
            for response in [server.get(form.format(name))]
        }
        assert [status // 100 for status, _ in answers] == [4]
    assert server.get(f"/users/{user['user_id']}").text == server.get("/users/123456789").text


def test_every_worker_gives_a_user_the_same_name(server, pair):
    quick = {row["user_id"] for row in server.rows("/classes?users=true&month=2021-03")}
    assert set(pair) <= quick
    assert "until the server stops" in server.get("/influencers").headers["x-notes"]


def test_nothing_is_given_without_the_token(server):
    with httpx.Client(base_url=server.address, trust_env=False) as client:
        for target in ("/", "/docs", "/openapi.json", "/health", "/influencers"):
            for offered in ("", "Bearer", f"Bearer {TOKEN}x", TOKEN, "Basic ?"):
                assert client.get(target, headers={"authorization": offered}).status_code == 401
        assert "Basic" in client.get("/").headers["www-authenticate"]
        proxied = client.get("/docs", auth=("anyone", TOKEN), headers={"host": "example.invalid"})
        assert proxied.status_code == 200


def test_the_report_and_the_documentation_work_without_the_network(server):
    outside, errors = [], []

    def block(route):
        if route.request.url.startswith(server.address):
            return route.continue_()
        outside.append(route.request.url)
        return route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(http_credentials={"username": "anyone", "password": TOKEN})
        page.route("**/*", block)
        page.on("console", lambda said: said.type == "error" and errors.append(said.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.set_default_timeout(120_000)
        page.goto(server.address)
        assert page.locator("h2").count() > 3
        page.goto(f"{server.address}/docs")
        route = page.locator("#operations-default-influencers")
        route.locator(".opblock-summary-control").click()
        route.get_by_role("button", name="Try it out").click()
        route.get_by_role("button", name="Execute").click()
        shown = route.locator(".live-responses-table .response").inner_text()
    assert server.rows("/influencers")[0]["handle"] in shown
    assert (outside, errors) == ([], [])
