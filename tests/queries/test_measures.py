import gzip
import random
import re

import igraph
import networkx as nx
import pytest

from tests import reference
from vaxgraph.queries import measures


def ours(graph, groups):
    network = igraph.Graph.from_networkx(graph)
    return {
        "in_degree": measures.in_degree(network).value,
        "density": measures.density(network).value,
        "clustering": measures.clustering(network).value,
        "path_length": measures.path_length(network).value,
        "homophily": measures.homophily(network, [groups.get(user) for user in graph]).value,
    }


@pytest.mark.parametrize("seed", range(20))
def test_the_five_measures_equal_networkx(seed):
    chance = random.Random(seed)
    graph = nx.gnp_random_graph(chance.randint(25, 70), chance.uniform(0.03, 0.2), seed, True)
    groups = {user: chance.choice(["anti", "pro", "mixed", None]) for user in graph}
    assert ours(graph, groups) == pytest.approx(reference.measures(graph, groups), abs=1e-12)


def test_an_undefined_measure_is_null_with_a_reason():
    lonely, pair = igraph.Graph(3, directed=True), igraph.Graph([(0, 1)], directed=True)
    for measure in (
        measures.in_degree,
        measures.density,
        measures.clustering,
        measures.path_length,
    ):
        assert measure(lonely) == (None, "no ties")
    assert measures.homophily(pair, ["pro", "pro"]) == (None, "only one class")
    assert measures.homophily(pair, ["pro", None]).value is None


def test_sampled_path_lengths_hold_the_exact_one_in_their_intervals(monkeypatch):
    graph = igraph.Graph.from_networkx(nx.gnm_random_graph(900, 2000, seed=1, directed=True))
    exact = measures.path_length(graph).value
    monkeypatch.setattr(measures, "EXACT_PATHS_UP_TO", 100)
    monkeypatch.setattr(measures, "SAMPLED_SOURCES", 100)
    notes = [measures.path_length(graph, seed).note for seed in range(40)]
    intervals = [map(float, re.search(r"interval (\S+) to (\S+)", note).groups()) for note in notes]
    assert sum(low <= exact <= high for low, high in intervals) >= 35
    assert len(set(notes)) > 30


def read_gml(text):
    groups = dict(re.findall(r'\bid (\d+)\s+label "[^"]*"\s+value "?(\w+)', text))
    return nx.Graph(re.findall(r"source (\d+)\s+target (\d+)", text)), groups


def both_ways(graph):
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    return graph.to_directed()


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("polblogs/polblogs.gml.gz", (0.022332, 0.3197, 2.7375, 0.8114)),
        ("polbooks/polbooks.gml", (0.080769, 0.4875, 3.0788, 0.7233)),
    ],
)
def test_published_networks(shared_data, name, published):
    raw = (shared_data / "networks" / name).read_bytes()
    graph, groups = read_gml((gzip.decompress(raw) if name.endswith("gz") else raw).decode())
    found = ours(both_ways(graph), groups)
    assert round(found["density"], 6) == published[0]
    rest = ("clustering", "path_length", "homophily")
    assert tuple(round(found[measure], 4) for measure in rest) == published[1:]


def test_the_published_retweet_network(shared_data):
    def rows(name):
        with gzip.open(shared_data / "networks/conover-2010" / name, "rt") as file:
            return [line.split()[:2] for line in file]

    arcs, sides = nx.DiGraph(rows("retweet.edges.gz")), dict(rows("retweet.nodes.gz"))
    assert round(measures.density(igraph.Graph.from_networkx(arcs)).value, 8) == 0.00014178
    network = igraph.Graph.from_networkx(both_ways(arcs.to_undirected()))
    assert round(measures.clustering(network).value, 6) == 0.026153
    assert round(measures.homophily(network, [sides[user] for user in arcs]).value, 4) == 0.9535
