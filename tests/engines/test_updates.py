"""Loading over Bolt: only what changed, nothing of the analyst's, and never half."""

import shutil
import time

import psutil
import pytest

from tests.engines.graphs import local_login, run_on, whole_graph
from tests.kit import cli, degrees, load, records, spawn, study_of, tweet, write_csv
from vaxgraph import Study
from vaxgraph.core.errors import EngineError
from vaxgraph.graph.remote.writer import Writer

FIRST = [
    tweet("ann", "vaccine @bob #safe", "2021-01-05"),
    tweet("cy", "vaccine @ann", "2021-02-05"),
]


@pytest.fixture
def study(tmp_path, server):
    study = study_of(tmp_path, FIRST)
    study.neo4j_connect(server.address)
    return study


@pytest.fixture
def written(monkeypatch):
    """The kind and the number of rows of each write from here on."""
    writes, batches = [], Writer._batches

    def spy(self, kind, cypher, rows, **parameters):
        writes.extend([(kind.name, rows.height)] if rows.height else [])
        batches(self, kind, cypher, rows, **parameters)

    monkeypatch.setattr(Writer, "_batches", spy)
    return writes


def test_updates_over_bolt_build_the_graph_that_the_importer_does(
    server, local_demo, demo_file, tmp_path
):
    header, *lines = demo_file.read_text("utf-8").splitlines(keepends=True)
    study = Study(tmp_path / "study")
    for n, piece in enumerate([lines[:5000:2], lines[1:5000:2], lines[5000:]]):
        (tmp_path / f"{n}.csv").write_text(header + "".join(piece), "utf-8")
        study.ingest(tmp_path / f"{n}.csv")
        study.neo4j_connect(server.address)
    assert whole_graph(server.address, server.login) == whole_graph(*local_login(local_demo))


@pytest.mark.parametrize("cache", ["kept", "deleted"])
def test_only_what_changed_is_written(study, written, cache):
    if cache == "deleted":
        shutil.rmtree(study.path / "cache")
    load(study, [tweet("cy", "vaccine again", "2021-02-06", stance="pro")])
    assert study.classes(users=True)["tweets"].tolist() == [1, 2]
    assert {"Tweet": 1, "POSTED": 1, "ACTIVE_IN": 1}.items() <= dict(written).items()
    assert sum(rows for _, rows in written) <= 4


def test_ingest_alone_brings_browser_up_to_date(study, server):
    load(study, [tweet("dee", "vaccine @ann", "2021-02-07")])
    first = "MATCH (u)-[a:ACTIVE_IN {rank: 1}]->({id: '2021-02'}) RETURN u.handle, a.degree"
    assert server.run(first) == [["ann", 2]]


def test_new_settings_reach_the_stored_results(study, server):
    settings = study.path / "study.toml"
    settings.write_text(settings.read_text().replace('"gregorian"\n', '"solar-hijri"\n'))
    assert study.influencers()["month"].unique().tolist() == ["1399-10", "1399-11"]
    assert server.run("MATCH (m:Month) RETURN m.id ORDER BY m.id") == [["1399-10"], ["1399-11"]]


@pytest.mark.parametrize("cache", ["kept", "deleted"])
def test_an_analysts_additions_survive_even_when_their_user_gets_an_id(study, server, cache):
    server.run(
        """MATCH (bob:User {handle: 'bob'})<-[tie:INTERACTED]-(ann)-[:POSTED]->(t)
           SET bob:Doctor, bob.checked = true, t.coded = 'irony', tie.comment = 'odd'
           CREATE (:Note {text: 'ask'})-[:MENTIONS]->(bob), (ann)-[:KNOWS {since: 2019}]->(bob),
                  (:User {id: 'mine'}), (ann)-[:INTERACTED {mine: true}]->(bob)"""
    )
    if cache == "deleted":
        shutil.rmtree(study.path / "cache")
    load(study, [tweet("bob", when="2021-01-06", user_id="2"), FIRST[0] | {"likes_count": 9}])
    assert degrees(study, month="2021-01") == {"2": 1, "@ann": 1}
    assert server.run(
        """MATCH (:Note)-[:MENTIONS]->(bob:User:Doctor)<-[k:KNOWS]-(ann)-[:POSTED]->(t),
                 (ann)-[:INTERACTED {mine: true}]->(bob), (ann)-[old:VAXGRAPH_RETIRED]->(bob),
                 (:User {id: 'mine'})
           RETURN bob.id, bob.checked, k.since, t.coded, t.likes, old.comment"""
    ) == [["2", True, 2019, "irony", 9, "odd"]]
    assert server.run("MATCH (n) WHERE n.id = '@bob' RETURN n") == []


def test_nodes_that_an_analyst_deleted_come_back(study, server):
    before = whole_graph(server.address, server.login)
    server.run("MATCH (u:User {handle: 'bob'}) DETACH DELETE u")
    assert "@bob" in degrees(study)
    assert whole_graph(server.address, server.login) == before


def test_odd_text_and_attribute_names_stay_text(study, server, tmp_path):
    text = "vaccine '}) DETACH DELETE x // \\ \" ` $rows\r\nواکسن 💉"
    load(study, [tweet("dee", text)])
    study.ingest(write_csv(tmp_path / "u.csv", [{"handle": "dee", "گروه `}) x": "الف"}]))
    found = study.query("MATCH (u {handle: 'dee'})-[:POSTED]->(t) RETURN t.text, u.`attr_گروه_x`")
    assert found.iloc[0].tolist() == [text, "الف"]


def test_another_study_or_other_data_under_our_labels_is_refused(study, server, tmp_path):
    other = study_of(tmp_path / "other", [tweet("zed")])
    for words in ("another study", ":User, :Tweet"):
        before = whole_graph(server.address, server.login)
        with pytest.raises(EngineError, match=words):
            other.neo4j_connect(server.address)
        assert whole_graph(server.address, server.login) == before
        assert other.status()["engine"][0] == "embedded"
        server.run("MATCH (s:VaxgraphStudy) DELETE s")


def test_forget_reaches_the_server_and_what_was_attached(study, server):
    server.run("MATCH (u {handle: 'ann'})-[:POSTED]->(t) SET u.diagnosis = 'x', t.coded = 'y'")
    study.forget("ann")
    left = " ".join(whole_graph(server.address, server.login)).replace("vaccine @ann", "")
    assert "'cy'" in left
    assert not any(trace in left for trace in ("ann'", "diagnosis", "coded", "safe", "bob"))


@pytest.mark.parametrize("victim", ["loader", "server"])
def test_a_load_that_was_killed_is_finished_by_the_next_command(
    server, local_demo, demo_study, demo_file, tmp_path, victim
):
    study = Study(tmp_path / "study")
    study.ingest(demo_file)
    loader = spawn("neo4j", "connect", server.address, "--study", study.path)
    while loader.poll() is None and not server.run("MATCH ()-[r:POSTED]->() RETURN count(r)")[0][0]:
        time.sleep(0.01)
    if victim == "loader":
        loader.kill()
    else:
        port = int(server.address.rpartition(":")[2])
        [java] = [
            child
            for child in psutil.Process().children()
            if any(c.laddr.port == port for c in child.net_connections())
        ]
        java.kill()
    assert loader.wait() != 0
    if victim == "server":
        failed = cli("influencers", "--study", study.path)
        assert (failed.exit_code, failed.stdout) == (1, "")
        assert server.address in failed.stderr
        assert "neo4j down" in failed.stderr
        server.local.start()
    assert server.run("MATCH (s:VaxgraphStudy) RETURN s.revision") == [[None]]
    assert records(study.influencers()) == records(demo_study.influencers())
    assert whole_graph(server.address, server.login) == whole_graph(*local_login(local_demo))


def test_a_wrong_or_misplaced_password_is_refused_and_never_shown(server, tmp_path, monkeypatch):
    study = study_of(tmp_path, FIRST)
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    for address in (server.address, server.address.replace("//", "//neo4j:not-the-password@")):
        result = cli("neo4j", "connect", address, "--study", study.path)
        assert result.exit_code == 1
        assert "NEO4J_PASSWORD" in result.stderr
        assert "not-the-password" not in result.output


def test_a_taken_port_is_reported_before_any_work(tmp_path, server):
    study = study_of(tmp_path, FIRST)
    port = server.address.rpartition(":")[2]
    result = cli("neo4j", "up", "--bolt-port", port, "--study", study.path)
    assert result.exit_code == 1
    assert port in result.stderr
    assert not (study.path / "cache").exists()


def test_the_life_of_a_local_server(tmp_path):
    study = study_of(tmp_path, [*FIRST, tweet("dee", "vaccine and my rare illness, @ann! " * 4)])

    def stored(text):
        files = (path for path in (study.path / "neo4j").rglob("*") if path.is_file())
        return any(text in path.read_bytes() for path in files)

    try:
        assert "/browser/" in study.neo4j_up()["browser"][0]
        assert study.status()["engine"][0] == "neo4j"
        assert stored(b"rare illness")
        study.forget("dee")
        assert not stored(b"rare illness")
        run_on(*local_login(study), "MATCH (u:User {handle: 'ann'}) SET u.mine = 1")
        assert study.neo4j_down()["stopped"][0]
        load(study, [tweet("eve", "vaccine @ann")])
        assert "your own additions" in study.forget("cy").attrs["notes"][-1]
        assert study.status()["engine"][0] == "embedded"
        study.neo4j_up()
        users = study.query("MATCH (u:User) RETURN u.handle, u.mine ORDER BY u.handle")
        assert [list(row.values()) for row in records(users)] == [
            ["ann", 1],
            ["bob", None],
            ["eve", None],
        ]
    finally:
        study.neo4j_down()
