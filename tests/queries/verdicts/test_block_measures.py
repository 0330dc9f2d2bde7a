import random

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.simulation import Errors, World, simulate
from vaxgraph.queries.arrays import distinct, pack
from vaxgraph.queries.verdicts.activity import Activity, Interactions
from vaxgraph.queries.verdicts.blocks import Blocks, choose
from vaxgraph.queries.verdicts.graphs import Graphs
from vaxgraph.queries.verdicts.homophily import homophily
from vaxgraph.queries.verdicts.series import block_series

TIES = st.sets(
    st.tuples(st.integers(0, 14), st.integers(0, 14)).filter(lambda tie: tie[0] != tie[1]),
    min_size=1,
    max_size=90,
)


def side_by_side(blocks, users):
    ties = np.concatenate([np.array(list(ties)) + n * users for n, ties in enumerate(blocks)])
    return Graphs(np.arange(len(blocks) + 1) * users, distinct(pack(*ties.T)))


def steady(per_day, first):
    """So many interactions on each day, each by another author."""
    day = np.repeat(np.arange(len(per_day)) + first, per_day)
    each = np.arange(len(day))
    return Activity(first, first + len(per_day), Interactions(day, each, each, each + 1), each)


@given(st.lists(TIES, min_size=1, max_size=4))
def test_each_block_is_measured_as_networkx_does(blocks):
    graphs = side_by_side(blocks, 15)
    distances, pairs = graphs.path_length(graphs.draw_sources(np.random.default_rng(0)))
    for n, ties in enumerate(blocks):
        directed, plain = nx.DiGraph(list(ties)), nx.Graph(list(ties))
        lengths = [d for _, to in nx.shortest_path_length(directed) for d in to.values() if d]
        assert (distances[n], pairs[n]) == pytest.approx((np.mean(lengths), len(lengths)))
        assert graphs.in_degree()[n] == pytest.approx(len(ties) / len(directed))
        assert graphs.clustering[0][n] == pytest.approx(nx.average_clustering(plain))
        assert graphs.clustering[1][n] == pytest.approx(sum(nx.triangles(plain).values()) / 3)


def test_all_64_searches_count():
    graphs = side_by_side([[(n, (n + 1) % 200) for n in range(200)]], 200)
    distance, pairs = graphs.path_length(graphs.draw_sources(np.random.default_rng(0)))
    assert (distance[0], pairs[0]) == (100, 64 * 199)


def test_rewiring_keeps_degrees_and_agrees_with_igraphs_swaps():
    random.seed(1)
    hubs = igraph.Graph.Static_Power_Law(300, 1200, 2.2, 2.05, finite_size_correction=False)
    graphs = side_by_side([hubs.get_edgelist()] * 60, 300)
    ours = graphs.rewired(np.random.default_rng(0))
    source, target = ours.ends
    assert len(distinct(ours.ties)) == len(graphs.ties)
    assert not (source == target).any()
    assert (source // 300 == target // 300).all()
    assert np.isin(ours.ties, graphs.ties).mean() < 0.3
    for new, old in zip(ours.ends, graphs.ends, strict=True):
        assert (np.sort(new) == np.sort(old)).all()
    swapped = []
    for _ in range(60):
        hubs.rewire(10 * hubs.ecount())
        swapped.append(hubs.get_edgelist())
    theirs = side_by_side(swapped, 300)
    assert ours.clustering[0].mean() == pytest.approx(theirs.clustering[0].mean(), rel=0.06)
    sources = graphs.draw_sources(np.random.default_rng(0))
    distances = [each.path_length(sources)[0].mean() for each in (ours, theirs)]
    assert distances[0] == pytest.approx(distances[1], rel=0.02)


def test_homophily_by_attribute_is_newmans_and_counts_repeats():
    rng = np.random.default_rng(0)
    source, target, groups = *rng.integers(0, 30, (2, 900)), rng.integers(-1, 3, 30)
    day = np.repeat([-1, 0], 450)
    found = homophily(Blocks(1, 1, 1), Interactions(day, np.arange(900), source, target), groups)
    for block, rows in enumerate((day < 0, day == 0)):
        graph = nx.MultiDiGraph(list(zip(source[rows], target[rows], strict=True)))
        graph.remove_nodes_from(np.flatnonzero(groups < 0))
        nx.set_node_attributes(graph, dict(enumerate(groups)), "group")
        expected = nx.attribute_assortativity_coefficient(graph, "group")
        assert found["between"][block] == pytest.approx(expected)
        assert found["labelled_ties"][block] == nx.DiGraph(graph).number_of_edges()


@pytest.mark.parametrize("wrong", [0, 0.2, 0.35])
def test_the_correction_recovers_the_planted_homophily(wrong):
    debate, blocks = simulate(World(), 56, 56, seed=1), Blocks(28, 2, 2)
    planted = homophily(blocks, debate.interactions, debate.camp)["between"].mean()
    found = homophily(
        blocks, debate.interactions, debate.labelled(Errors((wrong, wrong)), 2).labels
    )
    assert found["within"].mean() == pytest.approx((1 - 1.5 * wrong) ** 2, abs=0.015)
    assert (found["between"] / found["within"]).mean() == pytest.approx(planted, abs=0.04)


def test_thinning_undoes_three_times_the_volume():
    debate = simulate(World(volume=(1, 3), tweets=30_000), 84, 84, seed=1)
    series = block_series(debate.by_camp(), Blocks(28, 3, 3))
    steps = {name: row[3:].mean() - row[:3].mean() for name, row in series.items()}
    assert steps["in_degree, full"] > 0.4
    assert abs(steps["in_degree, equal pace"]) < 0.07
    assert abs(steps["in_degree, equal volume"]) < 0.07


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (168, 200, Blocks(28, 6, 7)),
        (167, 200, Blocks(14, 11, 14)),
        (61, 61, Blocks(7, 8, 8)),
        (400, 10, Blocks(1, 28, 10)),
    ],
)
def test_the_longest_blocks_of_which_there_are_enough(before, after, expected):
    assert choose(steady([100] * (before + after), -before)) == expected


def test_blocks_end_at_a_gap_and_where_the_collection_was_thin():
    per_day = np.full(140, 600)
    per_day[:14], per_day[126:133] = 150, 0
    assert choose(steady(per_day, -70)) == Blocks(7, 8, 8)
    assert not choose(steady([99] * 30, -15)).enough
