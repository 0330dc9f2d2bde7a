"""Users' own Cypher, through `query` and through another client."""

import py2neo
import pytest

from tests.engines.graphs import local_login
from tests.kit import cli, printed


def ask(study, cypher, *options):
    return printed("query", cypher, *options, "--study", study.path)


def test_parameters_are_text_unless_marked_as_json(local_demo, demo):
    post = demo.posts.row(0, named=True)
    cypher = "MATCH (t:Tweet {id: $id}) RETURN t.id AS id, t.created_at AS at, $n + 1 AS n"
    assert ask(local_demo, cypher, "--param", f"id={post['id']}", "--param", "n:=2") == [
        {"id": post["id"], "at": post["created_at"].isoformat(), "n": 3}
    ]


def test_nodes_paths_and_times_become_plain_values(local_demo):
    [row] = ask(
        local_demo,
        """MATCH p = (u:User)-[r:ACTIVE_IN {rank: 1}]->(m:Month {id: '2021-01'})
           RETURN p, u, r, m.start AS start, duration('P1DT2H') AS span, [1, 'a', null] AS mixed,
                  point({x: 1, y: 2}) AS place, 0.0 / 0.0 AS undefined""",
    )
    assert row["p"]["nodes"][0] == row["u"]
    assert row["p"]["relationships"] == [row["r"]]
    assert "User" in row["u"]["labels"]
    assert (row["r"]["start"], row["r"]["end"]) == (row["u"]["properties"]["id"], "2021-01")
    assert (row["start"], row["span"], row["mixed"]) == ("2021-01-01", "P1DT2H", [1, "a", None])
    assert (row["place"]["coordinates"], row["undefined"]) == ([1, 2], None)


@pytest.mark.parametrize("style", ["table", "csv"])
def test_other_formats_and_empty_results(local_demo, style):
    for cypher, lines in (("MATCH (m:Month) RETURN m LIMIT 2", 3), ("UNWIND [] AS m RETURN m", 1)):
        result = cli("query", cypher, "--format", style, "--study", local_demo.path)
        assert len(result.stdout.splitlines()) == lines


@pytest.mark.parametrize(
    "cypher",
    [
        "CREATE (:Note)",
        "MATCH (u:User) SET u.x = 1 RETURN u",
        "MATCH (n) CALL (n) { DETACH DELETE n }",
        "CREATE INDEX FOR (n:Note) ON (n.x)",
        "LOAD CSV FROM 'file:///x.csv' AS row RETURN row",
        "CALL () { load /* */ csv FROM 'file:///x.csv' AS row RETURN row } RETURN row",
        "RETURN COLLECT { LOAD CSV FROM 'file:///x.csv' AS row RETURN row } AS rows",
        "CALL dbms.listConfig()",
        "TERMINATE TRANSACTIONS 'neo4j-transaction-1'",
    ],
)
def test_writes_and_load_csv_are_refused(local_demo, cypher):
    result = cli("query", cypher, "--study", local_demo.path)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "only reads the graph" in result.stderr


@pytest.mark.parametrize(
    ("cypher", "words"),
    [
        ("MATCH (n RETURN n", "Invalid input"),
        ("RETURN $missing", "missing"),
        ("RETURN 1; CREATE (:Note)", "one statement"),
        ("PROFILE LOAD CSV FROM 'file:///x.csv' AS row RETURN row", "execution mode"),
        ("MATCH (a:Tweet), (b:Tweet), (c:Tweet) WHERE a.id + b.id = c.id RETURN a", "over 1 s"),
    ],
)
def test_a_faulty_query_gets_its_reason(local_demo, cypher, words):
    result = cli("query", cypher, "--timeout", 1, "--study", local_demo.path)
    assert result.exit_code == 1
    assert words in result.stderr


def test_the_schema_can_be_listed(local_demo):
    assert {"label": "Tweet"} in ask(local_demo, "CALL db.labels()")
    assert {"name": "vaxgraph_user_handle"} in ask(local_demo, "SHOW INDEXES YIELD name")


def test_the_embedded_engine_points_to_neo4j(demo_study):
    assert "neo4j up" in cli("query", "RETURN 1", "--study", demo_study.path).stderr


def test_py2neo_reads_the_graph(local_demo, demo):
    address, login = local_login(local_demo)
    graph, post = py2neo.Graph(address, auth=login), demo.posts.row(0, named=True)
    node = graph.nodes.match("Tweet", id=post["id"]).first()
    assert len(graph.nodes.match("Tweet")) == demo.posts.height
    assert node["text"].split() == post["text"].split()
    assert graph.match_one((None, node), "POSTED").start_node["id"] == post["user_id"]
