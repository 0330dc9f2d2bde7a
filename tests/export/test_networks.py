"""Exported networks, read back by NetworkX and igraph and set against the planted truth."""

from collections import Counter
from xml.etree import ElementTree

import igraph
import networkx as nx
import numpy as np
import polars as pl
import pytest

from tests import reference
from tests.kit import cli, records
from vaxgraph.core.colours import COLOURS
from vaxgraph.export.drawing import CORE, positions

GEXF = {"": "http://www.gexf.net/1.2draft"}


@pytest.fixture(scope="module")
def posts(demo):
    return reference.relevant_posts(demo)


@pytest.fixture(scope="module")
def gexf(demo_study, tmp_path_factory):
    path = tmp_path_factory.mktemp("gexf") / "network.gexf"
    assert cli("export", path, "--study", demo_study.path).exit_code == 0
    return path, nx.read_gexf(path)


def weights(graph):
    return {(source, target): weight for source, target, weight in graph.edges(data="weight")}


def assert_planted(graph, posts, of_classes, kinds=("mention", "reply")):
    ties = Counter(reference.interactions(posts, kinds))
    assert type(graph) is nx.DiGraph
    assert weights(graph) == ties
    classes = reference.classes(of_classes)
    users = {user: classes.get(user, "unclassified") for pair in ties for user in pair}
    assert dict(graph.nodes(data="class")) == users
    assert dict(graph.nodes(data="degree")) == dict(nx.Graph(graph).degree)
    assert dict(graph.nodes(data="in_degree")) == dict(graph.in_degree)
    assert dict(graph.nodes(data="interactions")) == dict(graph.degree(weight="weight"))


def from_igraph(graph, name):
    return nx.relabel_nodes(graph.to_networkx(), dict(enumerate(graph.vs[name])))


def test_gexf_is_the_planted_network(gexf, posts):
    _, graph = gexf
    assert_planted(graph, posts, posts)
    for _, user in graph.nodes(data=True):
        assert "#{r:02x}{g:02x}{b:02x}".format(**user["viz"]["color"]) == COLOURS[user["class"]]
        assert user["label"] == user["handle"]


def test_gexf_has_each_month_for_the_timeline(gexf, posts, demo_study):
    _, graph = gexf
    ties = {
        (start[:7], source, target): weight
        for source, target, months in graph.edges(data="monthly_weight")
        for weight, start, _ in months
    }
    months = reference.by_month(posts)
    assert ties == Counter(
        (month, *pair) for month, own in months.items() for pair in reference.interactions(own)
    )
    for source, target, spells in graph.edges(data="spells"):
        assert set(spells) <= set(graph.nodes[source]["spells"]) & set(
            graph.nodes[target]["spells"]
        )
    for row in records(demo_study.influencers(month="2021-02")):
        user, span = graph.nodes[row["user_id"]], ("2021-02-01", "2021-02-28")
        assert (row["class"], *span) in user["monthly_class"]
        assert (row["degree"], *span) in user["monthly_degree"]


def test_gexf_keeps_to_its_grammar(gexf):
    """The elements and attributes that version 1.2 allows, of those that matter here."""
    root = ElementTree.parse(gexf[0]).getroot()
    assert root.find("graph", GEXF).attrib == {
        "defaultedgetype": "directed",
        "mode": "dynamic",
        "timeformat": "date",
    }
    assert {each.get("type") for each in root.iterfind(".//attribute", GEXF)} <= {
        *("integer", "long", "double", "boolean", "string")
    }
    edges = root.findall(".//edge", GEXF)
    assert {tuple(edge.attrib) for edge in edges} == {("id", "source", "target", "weight")}
    assert len({edge.get("id") for edge in edges}) == len(edges)
    assert all(len(spells) for spells in root.iterfind(".//spells", GEXF))


def test_the_layout_keeps_tied_users_together(gexf):
    _, graph = gexf
    spot = {user: (viz["position"]["x"], viz["position"]["y"]) for user, viz in graph.nodes("viz")}
    ends = np.array([(spot[source], spot[target]) for source, target in graph.edges])
    by_chance = (
        ends[:, 0] - np.random.default_rng(0).permutation(list(spot.values()) * 50)[: len(ends)]
    )
    assert np.hypot(*(ends[:, 0] - ends[:, 1]).T).mean() < 0.8 * np.hypot(*by_chance.T).mean()


def test_graphml_of_a_slice_is_read_alike_by_both_libraries(demo_study, posts, tmp_path):
    path, kinds = tmp_path / "network.GraphML", ("reply", "retweet")
    summary = demo_study.export(path, since="2021-01-15", stance="anti", ties=kinds)
    later = [post for post in posts if post["day"] >= "2021-01-15"]
    anti = [post for post in later if post["stance"] == "anti"]
    graph = nx.read_graphml(path)
    assert_planted(graph, anti, later, kinds)
    assert_planted(from_igraph(igraph.Graph.Read_GraphML(str(path)), "id"), anti, later, kinds)
    assert records(summary[["users", "ties"]]) == [{"users": len(graph), "ties": graph.size()}]
    for _, _, tie in graph.edges(data=True):
        assert tie["replies"] + tie["retweets"] == tie["weight"]


def test_python_graphs_are_the_planted_network(demo_study, posts):
    assert_planted(demo_study.to_networkx(), posts, posts)
    assert_planted(from_igraph(demo_study.to_igraph(), "name"), posts, posts)


def test_monthly_users_are_those_that_influencers_ranks(demo_study):
    ranked = demo_study.influencers(top=10_000).drop(columns="rank")
    users = demo_study.to_pandas("users", by="month").query("degree > 0")
    assert records(users[ranked.columns]) == records(ranked)


def test_a_slice_without_ties_gives_an_empty_network(demo_study, tmp_path):
    for name, read in (("a.gexf", nx.read_gexf), ("a.graphml", nx.read_graphml)):
        notes = demo_study.export(tmp_path / name, month="2001-01").attrs["notes"]
        assert len(read(tmp_path / name)) == 0
        assert any("No data for 2001-01" in note for note in notes)


def test_beyond_the_core_users_lie_beside_their_neighbours():
    followers = np.arange(CORE, 3 * CORE)
    ring = [(hub, (hub + 1) % CORE) for hub in range(CORE)]
    apart = [(user, user + 1) for user in range(3 * CORE, 4 * CORE, 2)]
    ties = np.sort([*ring, *zip(followers % CORE, followers, strict=True), *apart])
    spots = positions(4 * CORE, pl.DataFrame({"a": ties[:, 0], "b": ties[:, 1], "weight": 1}))
    lengths = np.hypot(*(spots[ties[CORE:, 0]] - spots[ties[CORE:, 1]]).T)
    assert lengths.min() > 0
    assert lengths.max() < spots.std() / 10
    assert np.hypot(*spots[3 * CORE :].T).min() > np.hypot(*spots[: 3 * CORE].T).max()
