"""Communities, against planted groups, NetworkX and the political blogs."""

import gzip
import itertools
from collections import Counter

import networkx as nx
import polars as pl
import pytest

from tests import reference
from tests.kit import printed, records, study_of, tweet
from tests.queries.test_measures import read_gml
from vaxgraph.core.errors import InputError
from vaxgraph.queries.partitions import followed, leiden


def parts(members):
    groups = {}
    for row in members:
        groups.setdefault((row["period"], row["community"]), set()).add(row["user_id"])
    return groups


def partition(ties, seed=0):
    table = pl.DataFrame(ties, ["period", "source", "target", "weight"], orient="row")
    return followed(leiden(table, sorted(set(table["period"])), 1.0, seed))


def clique(period, users):
    return [(period, a, b, 1) for a, b in itertools.combinations(users, 2)]


def test_a_group_that_gains_two_members_after_the_split_is_the_same_group(tmp_path):
    def talk(users, when, text, stance):
        pairs = itertools.combinations(users, 2)
        return [tweet(a, f"{text} @{b}", when, stance=stance) for a, b in pairs]

    ill, hope = "vaccine side effects", "vaccine"
    rows = [
        *talk("abcd", "2021-01-05", ill, "anti"),
        *talk("vwxyz", "2021-01-05", hope, "pro"),
        *talk("abcdef", "2021-03-05", ill, "anti"),
        *talk("pqr", "2021-03-05", hope, "pro"),
    ]
    study = study_of(tmp_path, rows)
    found = printed("communities", "--split", "2021-02-09", "--study", study.path)
    columns = ["period", "community", "users", "anti", "pro", "unclassified", "kept", "overlap"]
    assert [[row[name] for name in columns] for row in found] == [
        ["before", 2, 5, 0, 4, 1, None, None],
        ["before", 1, 4, 3, 0, 1, None, None],
        ["after", 1, 6, 5, 0, 1, 4, 1.0],
        ["after", 3, 3, 0, 2, 1, None, None],
    ]
    assert (found[1]["top_users"], found[1]["themes"]) == (list("abcd"), ["side_effects"])
    monthly = study.communities(top=1)
    assert monthly[["period", "community"]].values.tolist() == [["2021-01", 2], ["2021-03", 1]]
    assert "2021-02" in " ".join(monthly.attrs["notes"])
    assert study.communities(month="2021-02").empty
    for options in ({"resolution": 0}, {"seed": -1}, {"by": "all", "split": "2021-02-09"}):
        with pytest.raises(InputError):
            study.communities(**options)


def test_a_split_leaves_the_number_to_the_larger_part_and_one_user_matches_nothing():
    ties = [
        *clique("1", "abcdefgh"),
        *clique("1", "wxyz"),
        *clique("2", "abcde"),
        *clique("2", "fgh"),
        *clique("2", "wmno"),
        *clique("3", "abcde"),
    ]
    found = parts(partition(ties).members.to_dicts())
    number = {(period, "".join(sorted(users))): n for (period, n), users in found.items()}
    assert number["1", "abcdefgh"] == number["2", "abcde"] == number["3", "abcde"] == 1
    assert len(set(number.values())) == 4


def test_a_weight_is_a_strength():
    for heavy, together in (("a", set("abcx")), ("d", set("defx"))):
        ties = clique("1", "abc") + clique("1", "def")
        ties += [("1", "x", end, 2 if end == heavy else 1) for end in "ad"]
        assert together in parts(partition(ties).members.to_dicts()).values()


def test_the_order_of_rows_changes_nothing_and_the_seed_does():
    ties = [("1", str(a), str(b), 1) for a, b in nx.gnm_random_graph(200, 500, 1).edges]
    first, backwards, reseeded = (
        parts(found.members.to_dicts())
        for found in (partition(ties), partition(ties[::-1]), partition(ties, seed=1))
    )
    assert first == backwards != reseeded


def test_sizes_classes_and_modularity_equal_networkx(demo, demo_study):
    posts = reference.relevant_posts(demo)
    graph, classes = nx.Graph(), reference.classes(posts)
    weights = Counter(map(frozenset, reference.interactions(posts)))
    graph.add_weighted_edges_from((*pair, weight) for pair, weight in weights.items())
    groups = parts(records(demo_study.communities(by="all", view="users", top=999)))
    modularity = nx.community.modularity(graph, groups.values())
    louvain = nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=0))
    assert modularity > louvain - 0.01
    for row in records(demo_study.communities(by="all")):
        users = groups["all", row["community"]]
        mix = Counter(classes.get(user, "unclassified") for user in users)
        assert (row["users"], row["modularity"]) == (len(users), round(modularity, 6))
        assert {name: row[name] for name in mix} == mix


def test_the_two_sides_of_the_political_blogs(shared_data):
    raw = (shared_data / "networks/polblogs/polblogs.gml.gz").read_bytes()
    graph, side = read_gml(gzip.decompress(raw).decode())
    ties = [("1", a, b, 1) for a, b in graph.edges if a != b]
    groups = parts(partition(ties).members.to_dicts())
    sides = [Counter(map(side.get, groups["1", n])).most_common(1)[0] for n in (1, 2)]
    assert {name for name, _ in sides} == {"0", "1"}
    assert sum(count for _, count in sides) > 0.9 * 1224
