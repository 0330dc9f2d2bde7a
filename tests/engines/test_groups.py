"""Communities and coordinated groups in Neo4j: shown, never stale, and without the forgotten."""

import itertools

import pytest

from tests.engines.graphs import whole_graph
from tests.engines.test_browser import ON_GROUPS, ask, check_the_reference
from tests.kit import load, study_of, tweet
from vaxgraph.core.errors import EngineError
from vaxgraph.graph.remote.writer import Writer
from vaxgraph.pipeline.folder import StudyFolder

CALLS = [
    ("classes", {"view": "activity"}),
    ("classes", {"users": True, "by": "all", "drop_coordinated": True}),
    ("influencers", {"rank_by": "pagerank", "drop_coordinated": True}),
    ("coordination", {}),
    ("tweets", {"user": "ann", "to": "bob"}),
    ("tweets", {"group": "2021-03-01-1", "user": "copy1"}),
    ("communities", {"split": "2021-03-01", "view": "users"}),
    ("communities", {}),
]
STORED = """MATCH (u:User)-[:IN_COMMUNITY]->(c:LeidenCommunity) WHERE c.period IS NOT NULL
            RETURN c.period, c.community, u.id ORDER BY c.period, c.community, u.id"""


def in_step(handle, second):
    return [
        tweet(handle, f"vaccine slogan {day} @ann", f"2021-03-0{day} 09:00:0{second}")
        for day in (1, 2, 3)
    ]


@pytest.fixture
def study(tmp_path):
    talk = [
        tweet(a, f"{a} on vaccine side effects @{b}", day)
        for day in ("2021-02-05", "2021-03-05")
        for circle in (["ann", "bob", "cyd", "dee"], ["xan", "yas", "zed"])
        for a, b in itertools.combinations(circle, 2)
    ]
    return study_of(tmp_path, [*talk, *in_step("copy1", 1), *in_step("copy2", 2)])


def members(study, **options):
    table = study.communities(view="users", **options)
    return sorted(table[["period", "community", "user_id"]].values.tolist())


def test_both_engines_agree_and_browser_shows_the_same(study, server):
    def answers():
        tables = [getattr(study, name)(**options) for name, options in CALLS]
        assert all(map(len, tables))
        return [(table.to_csv(), table.attrs) for table in tables]

    embedded = answers()
    study.neo4j_connect(server.address)
    assert answers() == embedded
    check_the_reference(study)

    listed, picture, flows, accounts, evidence = (ask(study, question) for question in ON_GROUPS)
    assert [(row["users"], row["themes"]) for row in listed] == [(3, ["side_effects"])] * 3
    assert len({row["u"]["properties"]["id"] for row in picture}) == 9
    assert sum(row["users"] for row in flows) == 7
    assert [row["u"]["properties"]["handle"] for row in accounts] == ["copy1", "copy2"]
    assert [row["id"] for row in evidence] == study.tweets(group="2021-03-01-1")["id"].tolist()


def test_they_are_never_stale_and_an_analysts_additions_survive(study, server, monkeypatch):
    study.neo4j_connect(server.address)
    monthly = members(study)
    server.run(
        """MATCH (:User {handle: 'zed'})-[r:IN_COMMUNITY]->(c {period: '2021-02'}),
                 (g:CoordinatedGroup), (u:User {handle: 'ann'})
           SET c.name = 'nurses', r.checked = true, g.name = 'one office'
           CREATE (u)-[:IN_COMMUNITY]->(:LeidenCommunity {id: 'mine'})"""
    )
    assert members(study) == monthly == server.run(STORED)
    assert server.run("MATCH (c:LeidenCommunity {name: 'nurses'}) RETURN c.users") == [[3]]

    with StudyFolder(study.path).writing():
        assert "not written" in study.communities(by="all").attrs["notes"][-1]
    assert server.run(STORED) == monthly

    def lose_the_server(self, kind, rows):
        if "period" in rows:
            raise EngineError("Gone.")
        change(self, kind, rows)

    with monkeypatch.context() as patch:
        change = Writer.change
        patch.setattr(Writer, "change", lose_the_server)
        assert "not written" in study.communities(by="all").attrs["notes"][-1]
    assert server.run(STORED) == []
    assert members(study, by="all") == server.run(STORED)

    load(study, in_step("copy3", 3))
    assert server.run("MATCH ()-[:IN_COMMUNITY]->(c) RETURN c.id") == [["mine"]]
    assert server.run("MATCH (c:LeidenCommunity) RETURN c.id") == [["mine"]]
    assert server.run("MATCH (g:CoordinatedGroup) RETURN g.name, g.accounts") == [["one office", 3]]
    kept = "MATCH (u)-[r:VAXGRAPH_RETIRED]->(c:VaxgraphRetired) RETURN u.handle, r.checked, c.name"
    assert server.run(kept) == [["zed", True, "nurses"]]

    study.communities()
    study.forget("copy1")
    left = " ".join(whole_graph(server.address, server.login))
    assert "one office" in left
    assert server.run("MATCH (g:CoordinatedGroup) RETURN g.accounts, g.first.second") == [[2, 2]]
    assert [trace for trace in ("copy1", "modularity") if trace in left] == []
