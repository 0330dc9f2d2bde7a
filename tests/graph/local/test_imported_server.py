"""One real server, filled by the importer, in a folder with an awkward name."""

import ipaddress
import json
import shutil
from datetime import UTC, date, datetime
from pathlib import Path
from urllib.parse import urlsplit

import neo4j
import polars as pl
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.graph.local import browser
from vaxgraph.core.errors import EngineError
from vaxgraph.graph.local import LocalServer, NodeFile, RelationshipFile

USER, PASSWORD = "sara.k", "رمز \"with' #odd \\ signs"
STYLE = """
/* A later rule wins, whatever the order of a node's labels. */
node { diameter: 80px; color: #A5ABB6; }
node.User { color: #000000; caption: '{handle}'; }
node.Pro { color: #00AA00; }
node.Anti { color: #CC0000; }
"""
TEXTS = [
    *("", " ", " both ends ", "a\nb", "\r", "a\r\n", "\n\n", '"', '""', 'a"', '",\n"', "\\", '\\"'),
    *("null", "\ufeff", "\uffff", '"\uffff', "\u2028\x85", "😀", "نمی‌زنم", "a;b,c", "\ue000"),
    "".join(map(chr, range(32))),
    'واکسن "\n' * 20_000,
]
WHEN = datetime(2021, 6, 1, 23, 59, 59, 123456, tzinfo=UTC)
VALUES = {
    "count": [0, -(2**63), 2**63 - 1, None],
    "share": [0.1 + 0.2, 5e-324, float("-inf"), None],
    "whole": [1.0, 1e22, -3.0, None],
    "relevant": [True, False, None, None],
    "day": [date(2021, 6, 1), date(1969, 12, 31), None, None],
    "created_at": [WHEN, WHEN.replace(microsecond=0), datetime(1960, 1, 1, tzinfo=UTC), None],
    "عوارض: جانبی": [["یک"], ["", "a", ""], None, None],
}


def drawn_texts():
    texts = []
    given(st.lists(st.text(), min_size=20))(lambda drawn: texts.extend(drawn))()
    return texts


def table_of_texts(prefix, texts):
    return pl.DataFrame(
        {
            "id": [f"{prefix}{number}{text[:9]}" for number, text in enumerate(texts)],
            "text": texts,
            "list": [[text, "x", text] for text in texts],
        }
    )


@pytest.fixture(scope="module")
def tables():
    tweets = table_of_texts("t", TEXTS + drawn_texts())
    users = pl.DataFrame(
        {
            "id": ["1", "2", "3", tweets["id"][0]],
            "handle": ["سارا", "علی", "نیما", "lee"],
            "labels": [["Pro"], ["Anti", "Pro"], [], None],
        }
    )
    values = pl.DataFrame({"key": ["a", "b", "c", "d"], **VALUES})
    # Several buffers of the importer's, so that quotes and line breaks fall on their edges.
    bulk = table_of_texts("b", [f'"{n}",\n' * (n % 40) for n in range(20_000)])
    nodes = [
        NodeFile("User", "id", users),
        NodeFile("Nothing", "id", users.clear()),
        NodeFile("Tweet", "id", tweets),
        NodeFile("Value", "key", values),
        NodeFile("Bulk", "id", bulk),
    ]
    posted = tweets.select(source=pl.lit(tweets["id"][0]), target="id", text="text").reverse()
    rated = values.rename({"key": "target"}).with_columns(source=pl.lit("2"))
    relationships = [
        RelationshipFile("POSTED", "User", "Tweet", posted),
        RelationshipFile("RATED", "User", "Value", rated),
        RelationshipFile("NEVER", "User", "Nothing", posted.clear()),
    ]
    return nodes, relationships


@pytest.fixture(scope="module")
def server(tmp_path_factory, tables):
    folder = tmp_path_factory.mktemp("imported")
    (folder / "style.grass").write_text(STYLE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEO4J_USERNAME", USER)
        patch.setenv("NEO4J_PASSWORD", PASSWORD)
        patch.setenv("LC_ALL", "C")
        with pytest.MonkeyPatch.context() as elsewhere:
            elsewhere.chdir(folder)
            server = LocalServer(Path("مطالعه یک, [a] %20 #x/neo4j"))
        try:
            server.import_tables(*tables)
            server.start(style=folder / "style.grass")
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="module")
def query(server):
    with neo4j.GraphDatabase.driver(server.running().address, auth=(USER, PASSWORD)) as driver:
        yield lambda text, **parameters: driver.execute_query(text, parameters).records


@pytest.fixture
def process(server):
    return psutil.Process(json.loads((server.home / "server.json").read_text())["pid"])


def without_nulls(frame):
    return [{k: v for k, v in row.items() if v is not None} for row in frame.to_dicts()]


def test_every_node_reads_back_exactly(tables, query):
    for node in tables[0]:
        expected = without_nulls(node.frame.drop("labels", strict=False))
        stored = [dict(record[0]) for record in query(f"MATCH (n:{node.label}) RETURN n")]
        assert len(stored) == len(expected)
        assert {row[node.key]: row for row in stored} == {row[node.key]: row for row in expected}


def test_values_are_those_that_the_driver_would_store(query):
    # Not through Polars: its times are in the zone named UTC, which is another value to Neo4j.
    rows = [
        {"key": key} | {name: each[row] for name, each in VALUES.items() if each[row] is not None}
        for row, key in enumerate("abcd")
    ]
    compared = query(
        "UNWIND $rows AS row MATCH (n:Value {key: row.key}) UNWIND keys(row) AS name "
        "RETURN n[name] = row[name] AND valueType(n[name]) = valueType(row[name])",
        rows=rows,
    )
    assert [record[0] for record in compared] == [True] * sum(map(len, rows))


def test_relationships_join_the_right_nodes(tables, query):
    for link in tables[1]:
        records = query(
            f"MATCH (a:{link.source_label})-[r]->(b:{link.target_label}) WHERE type(r) = $type "
            "RETURN r {.*, source: a.id, target: coalesce(b.id, b.key)}",
            type=link.type,
        )
        assert len(records) == link.frame.height
        stored = {record[0]["target"]: record[0] for record in records}
        assert stored == {row["target"]: row for row in without_nulls(link.frame)}


def test_further_labels(query):
    labels = {
        handle: set(labels) for handle, labels in query("MATCH (u:User) RETURN u.handle, labels(u)")
    }
    assert labels == {
        "سارا": {"User", "Pro"},
        "علی": {"User", "Anti", "Pro"},
        "نیما": {"User"},
        "lee": {"User"},
    }


def test_a_database_is_never_imported_over(server, tables):
    assert not server.is_empty()
    with pytest.raises(EngineError, match="already holds a database"):
        server.import_tables(*tables)
    assert server.running()


def test_the_folder_holds_no_csv_and_no_padding(server):
    files = [path for path in server.home.rglob("*") if path.is_file()]
    assert not [path for path in files if path.suffix == ".csv"]
    assert sum(path.stat().st_size for path in files) < 100 * 2**20


def test_starting_again_finds_the_same_server(server, process):
    assert LocalServer(server.home).start() == server.running()
    assert process.is_running()


@pytest.mark.parametrize("auth", [None, ("neo4j", "neo4j"), ("neo4j", PASSWORD)])
def test_only_the_chosen_login_works(server, auth):
    with (
        neo4j.GraphDatabase.driver(server.running().address, auth=auth) as driver,
        pytest.raises(neo4j.exceptions.AuthError),
    ):
        driver.verify_connectivity()


def test_files_cannot_be_read_through_cypher(query, tmp_path):
    (tmp_path / "own.csv").write_text("a,b\n")
    with pytest.raises(neo4j.exceptions.Neo4jError, match="allow_csv_import_from_file_urls"):
        query("LOAD CSV FROM $url AS row RETURN row", url=(tmp_path / "own.csv").as_uri())


def test_telemetry_is_off_and_queries_have_no_time_limit(query):
    settings = dict(map(tuple, query("SHOW SETTINGS YIELD name, value")))
    assert settings["dbms.usage_report.enabled"] == settings["client.allow_telemetry"] == "false"
    assert settings["db.transaction.timeout"] == "0s"


def test_a_copy_neither_uses_nor_stops_the_original(server, tmp_path):
    copy = LocalServer(shutil.copytree(server.home, tmp_path / "copy"))
    assert copy.running() is None
    assert copy.stop() is False
    copy.erase()
    assert server.running()


def test_browser_draws_persian_in_our_colours_and_calls_nobody(server):
    with browser.open_page() as (page, outside):
        browser.log_in(page, server.running().browser, PASSWORD)
        frame = browser.run_query(page, "MATCH (u:User) RETURN u")
        assert dict(browser.graph_nodes(frame)) == {
            "سارا": "#00AA00",
            "علی": "#CC0000",
            "نیما": "#000000",
            "lee": "#000000",
        }
        assert "سارا" in browser.graph_captions(frame)
        assert outside == []


def test_the_process_listens_and_connects_on_loopback_only(server, process, query):
    query("RETURN 1")
    sockets = process.net_connections("inet")
    endpoint = server.running()
    assert {each.laddr.port for each in sockets if not each.raddr} == {
        urlsplit(endpoint.address).port,
        urlsplit(endpoint.browser).port,
    }
    ends = [end.ip for each in sockets for end in (each.laddr, each.raddr) if end]
    assert all(ipaddress.ip_address(end).is_loopback for end in ends)


def test_the_chosen_password_is_nowhere(server, process):
    assert server.credentials() == (USER, PASSWORD)
    assert not server.password_file.exists()
    for shown in (*process.cmdline(), *process.environ().values(), repr(server.running())):
        assert "#odd" not in shown
    files = (path for path in server.home.rglob("*") if path.is_file())
    assert not [path for path in files if b"#odd" in path.read_bytes()]
