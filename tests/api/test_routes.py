"""A real server on a study that does not change, held against the commands."""

import csv
import io
import json
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import jsonschema_rs
import psutil
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings

from tests.api.support import (
    ASKED,
    HOSTILE,
    SPLIT,
    USER,
    as_arguments,
    every_file,
    serving,
)
from tests.kit import cli
from vaxgraph import Study
from vaxgraph.api.routes import QUICK, SLOW, commands_of, path_of, routes_of
from vaxgraph.cli import main

# Each writes, reads a file that its caller names, or runs the caller's Cypher.
NO_ROUTE = {
    *("run", "demo", "init", "ingest", "annotate", "classify", "forget", "report", "export"),
    *("serve", "query", "neo4j up", "neo4j connect", "neo4j down"),
    *("labels sample", "labels sheet", "labels import", "labels ask", "labels remove"),
    *("models train", "models use", "models compare", "models remove"),
    *("topics fit", "topics rename", "topics adopt", "topics use", "topics remove"),
    *("topics sheet", "topics score", "topics summarise", "topics scorer", "topics factor"),
}
CASES = [(name, query) for name, queries in ASKED.items() for query in queries]


@pytest.fixture(scope="module")
def server(study):
    before = every_file(study.path)
    with serving(study, "--series", study.path.parent / "cases.csv") as running:
        yield running
    assert every_file(study.path) == before
    assert list(running.scratch.iterdir()) == []


@pytest.fixture(scope="module")
def described(server):
    return server.rows("/openapi.json")


@pytest.fixture(scope="module")
def twin(study, tmp_path_factory):
    """For the commands, which may write."""
    folder = tmp_path_factory.mktemp("twin")
    shutil.copy(study.path.parent / "cases.csv", folder)
    return Study(shutil.copytree(study.path, folder / "study"))


def test_every_command_is_a_route_or_knowingly_none():
    assert sorted([*QUICK, *SLOW, *NO_ROUTE]) == sorted(dict(commands_of(main)))
    assert sorted(ASKED) == sorted([*QUICK, *SLOW])


def test_no_route_takes_a_path():
    files = {
        (route.name, name)
        for route in routes_of(main, {}, pseudonyms=False)
        for name, option in route.options.items()
        if any(word in str(option.metavar) for word in ("FILE", "FOLDER", "ADDRESS"))
    }
    assert files == {("emotion-correlation", "series")}


@pytest.mark.parametrize(("name", "query"), CASES)
def test_a_route_gives_its_commands_rows_as_described(server, described, twin, name, query):
    printed = cli(*as_arguments(twin, name, query), "--format", "json")
    response = server.get(f"{path_of(name)}?{query}")
    assert (printed.exit_code, response.status_code) == (0, 200), response.text
    assert response.content == printed.stdout_bytes
    notes = json.loads(response.headers["x-notes"])
    if "limit=" not in query:
        assert notes == printed.stderr.splitlines()
    rows = json.loads(response.text, parse_constant=pytest.fail)
    content = described["paths"][path_of(name)]["get"]["responses"]["200"]["content"]
    schema = content["application/json"]["schema"]["anyOf"][0]
    schema["items"]["additionalProperties"] = False
    # If these fail, run `python -m tests.api.describe`.
    jsonschema_rs.validate(schema, rows, validate_formats=True)
    [example] = content["application/json"]["examples"][query or "default"]["value"]
    assert list(example) == list(rows[0])


def test_options_may_be_spelled_as_in_python_and_a_user_may_be_in_the_path(server):
    same = {
        "/influencers?rank-by=in_degree": "/influencers?rank_by=in_degree",
        "/tweets?class=pro&drop-repeated=true": "/tweets?user_class=pro&drop_repeated",
        f"/user?{USER}&view=ties": "/users/@Quillon_Vex?view=ties",
    }
    for one, other in same.items():
        assert server.rows(one) == server.rows(other) != []
    assert server.get("/users/nobody").status_code == 404
    assert server.get("/users/quillon_vex?month=13").status_code == 422


@pytest.mark.parametrize(
    ("target", "parameter"),
    [
        ("/influencers?tpo=3", "tpo"),
        ("/influencers?study=/etc", "study"),
        ("/influencers?top=0", "top"),
        ("/influencers?top=3&top=4", "top"),
        (f"/influencers?top={10**30}", "top"),
        ("/influencers?month=2021-13&top=2021", "month"),
        ("/influencers?rank_by=fame", "rank_by"),
        ("/influencers?ties=mention,love&top=3", "ties"),
        ("/stance?theme=weather&by=day", "theme"),
        ("/stance?since=2021-02-09&until=soon", "until"),
        ("/stance?format=table", "format"),
        ("/emotion-peaks?threshold=nan", "threshold"),
        ("/emotion-shift", "split"),
        ("/emotion-shift?split=1999-01-01&top=4", "split"),
        ("/compare?" + "&".join([SPLIT] * 13), "split"),
        ("/emotion-correlation?series=../demo.csv", "series"),
        ("/emotion-correlation?series=cases.csv&where=Iran", "where"),
        ("/tweets?user=" + "x" * 501, "user"),
        ("/tweets?offset=-1", "offset"),
        (f"/tweets?{USER}&to=nobody", "to"),
        ("/tweets?user=%00", "user"),
        ("/emotion-correlation?series=cases.csv&encoding=undefined", "encoding"),
        ("/emotion-correlation?series=cases.csv&column=cases&where=land=Iran", "where"),
    ],
)
def test_a_bad_parameter_is_named(server, target, parameter):
    response = server.get(target)
    assert (response.status_code, response.json()["parameters"]) == (422, [parameter])
    assert response.json()["detail"].startswith(f"{parameter}: ")


def test_the_largest_numbers_do_no_harm(server):
    most = 2**31 - 1
    assert server.rows(f"/influencers?top={most}") == server.rows("/influencers?top=400")
    assert server.rows(f"/stance?window={most}") == server.rows("/stance?window=100")
    assert server.rows(f"/tweets?limit={most}&offset={most}") == []


def test_pages_add_up_to_the_table_and_are_of_one_state(server):
    whole, target, pages = server.rows("/tweets?lang=fa"), "/tweets?lang=fa&limit=100", []
    while target:
        response = server.get(target)
        assert response.headers["x-total-count"] == str(len(whole))
        pages.append(response.json())
        target = response.links.get("next", {}).get("url")
    assert [row for page in pages for row in page] == whole
    assert len(pages) == -(-len(whole) // 100) > 2
    assert server.get("/tweets?offset=100&state=another").status_code == 409


def test_csv_is_the_commands_and_hostile_text_stays_text(server, twin):
    for style in ("csv", "excel"):
        printed = cli(*as_arguments(twin, "tweets", USER), "--format", style).stdout_bytes
        assert server.get(f"/tweets?{USER}&format={style}").content == printed
    response = server.get(f"/tweets?{USER}", headers={"accept": "text/csv"})
    assert response.headers["content-type"] == "text/csv; charset=utf-8"
    texts = [row["text"] for row in csv.DictReader(io.StringIO(response.text, newline=""))]
    assert f"'{HOSTILE[1]} @marrowby_jin" in texts
    response = server.get(f"/tweets?{USER}")
    assert {f"{text} @marrowby_jin" for text in HOSTILE} < {row["text"] for row in response.json()}
    assert response.headers["x-content-type-options"] == "nosniff"
    for text in HOSTILE:
        echo = server.get("/tweets", params={"user": text})
        assert (echo.status_code, echo.headers["content-type"]) == (422, "application/json")
        assert text in echo.json()["detail"]


def test_an_unchanged_answer_is_not_sent_again(server):
    first = server.get("/influencers?top=3")
    known = {"if-none-match": first.headers["etag"]}
    again = server.get("/influencers?top=3", headers=known)
    assert (again.status_code, again.content) == (304, b"")
    for other in ("top=4", "top=3&format=csv"):
        assert server.get(f"/influencers?{other}", headers=known).status_code == 200
    head = server.head("/influencers?top=3")
    assert (head.headers["etag"], head.content) == (first.headers["etag"], b"")


def test_only_this_computer_may_ask_and_only_to_read(server):
    for host in ("example.invalid", "127.0.0.1.example.invalid", "x@localhost", "[", ""):
        assert server.get("/status", headers={"host": host}).status_code == 400
    for host in ("localhost:8000", "[::1]:80"):
        assert server.get("/health", headers={"host": host}).status_code == 200
    foreign = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"}
    assert server.get("/status", headers=foreign).status_code == 403
    assert server.post("/influencers").status_code == 405
    assert server.get("/query?cypher=RETURN+1").status_code == 404


def test_a_slow_comparison_holds_up_nothing(server):
    server.rows(f"/compare?{SPLIT}")
    workers = psutil.Process(server.process.pid).children()
    [slow] = [each for each in workers if each.cmdline()[-1] != "0"]
    slow.suspend()
    with ThreadPoolExecutor(4) as pool:
        try:
            target = f"{server.address}/compare?{SPLIT}&view=mixing"
            waiting = [
                pool.submit(httpx.get, target, timeout=120, trust_env=False) for _ in range(4)
            ]
            assert server.rows("/stance?lang=en&window=2")
            assert server.rows("/influencers?top=17")
            assert not any(each.done() for each in waiting)
        finally:
            slow.resume()
    assert {each.result().status_code for each in waiting} == {200}
    # Had each of the four been computed, another worker would have been started.
    assert len(psutil.Process(server.process.pid).children()) == len(workers)


def test_schemathesis_finds_no_server_error(server, described):
    schema = schemathesis.openapi.from_dict(described)
    operations = [each.ok() for each in schema.get_all_operations()]
    assert len(operations) == len(ASKED) + 3

    for operation in operations:

        @given(operation.as_strategy())
        @settings(max_examples=4, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        def ask(case):
            assert case.call(base_url=server.address, timeout=120).status_code < 500

        ask()


def test_it_says_why_it_cannot_start(study, tmp_path, monkeypatch):
    def refusal(*options):
        result = cli("serve", "--study", study.path, *options)
        assert result.exit_code == 1
        return result.stderr

    monkeypatch.delenv("VAXGRAPH_TOKEN", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal("--port", port)
        assert "Set VAXGRAPH_TOKEN" in refusal("--port", port, "--host", "0.0.0.0")
        assert "no study" in refusal("--port", port, "--study", tmp_path)
        monkeypatch.setenv("VAXGRAPH_TOKEN", "short")
        assert "too short" in refusal("--port", port)
