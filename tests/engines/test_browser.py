"""The queries of docs/browser.md, the reference in docs/graph.md, and the style in Browser."""

import json
import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import neo4j
import pytest

from tests import reference
from tests.engines.graphs import local_login
from tests.graph.local.browser import graph_nodes, log_in, open_page, run_query
from tests.kit import records, study_of, tweet
from vaxgraph.core.colours import COLOURS
from vaxgraph.core.vocabulary import CLASSES, STANCES
from vaxgraph.graph import schema
from vaxgraph.graph.local import LocalServer
from vaxgraph.graph.remote.stamp import LABEL
from vaxgraph.graph.remote.writer import RETIRED

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "browser.md").read_text("utf-8")
QUERIES = dict(re.findall(r"^### ([^\n]+)\n.*?```cypher\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE))
REPLY_TREE = "Which reply answered which?"
REPEATED = "Which texts did several accounts post word for word?"
PICTURE = "How were the top influencers tied to each other?"
# The demo's graph has neither communities nor groups, so test_groups.py asks these.
ON_GROUPS = [q for q in QUERIES if re.search("LeidenCommunity|CoordinatedGroup", QUERIES[q])]
# Nor has it topics, so test_topics.py asks these.
ON_TOPICS = [q for q in QUERIES if re.search(r":Topic\b", QUERIES[q])]
KINDS = [kind.name for kind in (*schema.KINDS, schema.TOPIC, schema.COMMUNITY, schema.IN_COMMUNITY)]
MONTH = "2021-03"
CAMPS = {"anti", "pro"}


def ask(study, question):
    rows = records(study.query(QUERIES[question]))
    assert rows
    return rows


def keyed(rows, keys, values):
    return {tuple(map(row.get, keys.split())): tuple(map(row.get, values.split())) for row in rows}


def drawn_ties(rows):
    ties = [row["tie"] for row in rows if row["tie"]]
    return Counter((tie["start"], tie["end"]) for tie in ties)


@pytest.fixture(scope="module")
def months(demo):
    return reference.by_month(reference.relevant_posts(demo))


@pytest.fixture(scope="module")
def weights(months):
    return Counter(reference.interactions(months[MONTH]))


@pytest.fixture(scope="module")
def ranked(months):
    return list(reference.influencers(months[MONTH], 40))


def test_every_block_stands_under_its_own_question():
    assert len(QUERIES) == PAGE.count("```cypher") >= 20


@pytest.mark.parametrize(
    "question", [q for q in QUERIES if q not in (REPLY_TREE, REPEATED, *ON_GROUPS, *ON_TOPICS)]
)
def test_each_query_answers_on_the_demo(local_demo, question):
    assert len(local_demo.query(QUERIES[question])) > 0


def test_only_the_marked_queries_scan_the_graph(local_demo):
    def scans(plan):
        own = "Scan" in plan["operatorType"] and ":Month" not in plan["args"]["Details"]
        return own or any(map(scans, plan.get("children", [])))

    address, login = local_login(local_demo)
    with neo4j.GraphDatabase.driver(address, auth=login, notifications_min_severity="OFF") as db:
        # The demo has no REPLIES_TO, and scanning nothing is the best plan there.
        for question in QUERIES.keys() - {REPLY_TREE, *ON_GROUPS, *ON_TOPICS}:
            plan = db.execute_query(f"EXPLAIN {QUERIES[question]}").summary.plan
            assert scans(plan) == ("// Reads every tweet" in QUERIES[question]), question


def test_influencers_are_the_true_ones(local_demo, ranked, months):
    columns = "user_id class degree in_degree out_degree"
    found = ask(local_demo, "Who were a month's influencers?")
    assert keyed(found, "rank", columns) == keyed(ranked, "rank", columns)
    every = reference.influencers([post for own in months.values() for post in own], 40)
    places = ask(local_demo, "Which camps held the top 40 places in each month?")
    assert {(row["month"], row["class"]): row["influencers"] for row in places} == Counter(
        (row["month"], row["class"]) for row in every
    )


def test_the_pictures_hold_the_true_ties(local_demo, ranked, weights):
    top, ego = {row["user_id"] for row in ranked[:12]}, ranked[0]["user_id"]
    circle = {user for pair in weights if ego in pair for user in pair}
    for question, users in ((PICTURE, top), ("Who surrounded the top influencer?", circle)):
        among = Counter(pair for pair in weights if set(pair) <= users)
        assert drawn_ties(ask(local_demo, question)) == among


def test_ties_between_classes(local_demo, months, weights):
    known = reference.classes(months[MONTH])
    cells = {pair: tuple(known.get(user, "unclassified") for user in pair) for pair in weights}
    ties, interactions = Counter(cells.values()), Counter(map(cells.get, weights.elements()))
    matrix = ask(local_demo, "Which class addressed which?")
    assert keyed(matrix, "source_class target_class", "ties interactions") == {
        cell: (ties[cell], interactions[cell]) for cell in ties
    }
    across = sorted((p for p in weights if set(cells[p]) == CAMPS), key=lambda p: (-weights[p], p))
    assert list(drawn_ties(ask(local_demo, "Which ties crossed between the camps?"))) == across[:50]


def test_the_tweets_behind_a_tie_and_a_class(local_demo, months, weights, ranked):
    posts, heaviest = months[MONTH], min(weights, key=lambda pair: (-weights[pair], pair))
    assert sorted(row["id"] for row in ask(local_demo, "Which tweets are behind a tie?")) == sorted(
        post["id"] for post in posts if heaviest in reference.interactions([post])
    )
    user = next(row for row in ranked if row["class"] != "unclassified")
    behind = ask(local_demo, "Which tweets are behind a user's class?")
    assert sorted(row["id"] for row in behind) == sorted(
        post["id"]
        for post in posts
        if post["user_id"] == user["user_id"] and not post["is_retweet"]
    )


def test_users_who_changed_camp(local_demo, months):
    was, became = reference.classes(months["2021-02"]), reference.classes(months[MONTH])
    changed = ask(local_demo, "Who changed camp between two months?")
    assert keyed(changed, "user_id", "was became") == {
        (user,): (was[user], became[user]) for user in was if {was[user], became.get(user)} == CAMPS
    }


def test_before_and_after_match_compare(local_demo):
    table = keyed(
        rows := records(local_demo.compare("2021-02-09", threshold=10)), "measure", "before after"
    )
    before, after = ask(local_demo, "How large was the network before and after a date?")
    for name in ("users", "ties"):
        assert (before[name], after[name]) == (rows[0][f"before_{name}"], rows[0][f"after_{name}"])
    for name in ("in_degree", "density"):
        assert (before[name], after[name]) == pytest.approx(table[name,])


def test_class_counts_match_the_command(local_demo):
    found = ask(local_demo, "How large and how active was each class?")
    assert keyed(found, "month class", "users") == {
        (row["month"], name): (row[name],)
        for row in records(local_demo.classes())
        for name in CLASSES
        if row[name]
    }


def test_stance_counts_match_the_command(local_demo):
    counts = " ".join(["tweets", *STANCES])
    assert keyed(ask(local_demo, "How did stance move by month?"), "month", counts) == keyed(
        records(local_demo.stance()), "period", counts
    )
    for row in ask(local_demo, "How was each brand received?")[:2]:
        [own] = records(local_demo.stance(month=MONTH, brand=row["brand"]))
        assert keyed([row], "", counts) == keyed([own], "", counts)


def test_relevance_themes_and_anger_match_the_commands(local_demo):
    days = records(local_demo.keywords("share", month=MONTH))
    shares = ask(local_demo, "How much of each month was about vaccines?")
    assert keyed(shares, "month", "tweets relevant")[MONTH,] == tuple(
        sum(day[name] or 0 for day in days) for name in ("tweets", "relevant")
    )
    themes = [r for r in records(local_demo.themes(month=MONTH)) if r["stance"] in CAMPS]
    assert keyed(
        ask(local_demo, "Which themes did each side raise?"), "stance theme", "tweets"
    ) == (keyed([row for row in themes if row["tweets"]], "stance theme", "tweets"))
    scored = [row for row in records(local_demo.emotion("day")) if (row["anger_tweets"] or 0) >= 10]
    angriest = sorted(scored, key=lambda row: -row["anger"])[:10]
    assert {r["day"]: r["anger"] for r in ask(local_demo, "Which days were the angriest?")} == (
        pytest.approx({row["period"]: row["anger"] for row in angriest})
    )


def test_the_hours_after_an_event_are_in_utc(local_demo, months):
    start = datetime(2021, 2, 9, tzinfo=UTC)
    inside = {
        post["id"]
        for post in months["2021-02"]
        if start <= post["created_at"] < start + timedelta(hours=48) and not post["is_retweet"]
    }
    found = {r["id"] for r in ask(local_demo, "What was most liked in the hours after an event?")}
    assert found <= inside
    assert len(found) == min(len(inside), 20)


def test_threads_and_repeated_texts(server, tmp_path):
    def reply(handle, text, when, parent):
        return tweet(handle, text, when, reply_to_id=parent["id"], conversation_id=root["id"])

    root = tweet("ali", "vaccine queue today")
    root["conversation_id"] = root["id"]
    first = reply("sara", "which vaccine?", "2021-03-11", root)
    second = reply("nima", "good luck", "2021-03-12", root)
    deeper = reply("ali", "the only vaccine they had", "2021-04-01", first)
    copies = [tweet(handle, "refuse the vaccine") for handle in ("a", "a", "b")]
    retweets = [tweet(handle, "RT @a: refuse the vaccine") for handle in ("c", "d")]
    study = study_of(tmp_path, [root, first, second, deeper, *copies, *retweets])
    study.neo4j_connect(server.address)

    assert sorted((row["link"]["start"], row["link"]["end"]) for row in ask(study, REPLY_TREE)) == [
        (first["id"], root["id"]),
        (second["id"], root["id"]),
        (deeper["id"], first["id"]),
    ]
    thread = ask(study, "How did the month's longest conversation go?")
    assert [(row["author"], row["replies_to"]) for row in thread] == [
        ("ali", None),
        ("sara", "ali"),
        ("nima", "ali"),
        ("ali", "sara"),
    ]
    assert keyed(ask(study, REPEATED), "text", "tweets users") == {("refuse the vaccine",): (3, 2)}


def documented_types():
    """For each label and relationship type in graph.md, the type of each property."""
    page, kinds = (DOCS / "graph.md").read_text("utf-8"), {}
    for heading, body in re.findall(r"^### ([^\n]+)(.*?)(?=^##)", page, re.DOTALL | re.MULTILINE):
        rows = re.findall(r"^\| (`.+?`) \| (.+?) \|", body, re.MULTILINE)
        types = {name: kind for names, kind in rows for name in re.findall(r"`(.+?)`", names)}
        kinds |= dict.fromkeys(re.findall(r"`(\w+)`", heading), types | {schema.MARK: "boolean"})
    return kinds


def test_the_reference_lists_every_property_with_its_type(local_demo):
    check_the_reference(local_demo)


def check_the_reference(study):
    def listed(name):
        return re.sub(r"^attr_.+", "attr_<name>", name)

    documented = documented_types()
    assert documented.keys() == {LABEL, *KINDS}
    stored = study.query(
        """CALL () {
             MATCH (x) UNWIND labels(x) AS kind RETURN x, kind
             UNION ALL MATCH ()-[x]->() RETURN x, type(x) AS kind
           }
           WITH x, kind WHERE NOT kind IN $classes
           UNWIND keys(x) AS name RETURN DISTINCT kind, name, valueType(x[name]) AS type""",
        {"classes": list(schema.CLASS_LABELS.values())},
    )
    for row in records(stored):
        words = re.sub(r"list<(\w+)>", r"list of \1s", row["type"].replace(" NOT NULL", "").lower())
        assert documented[row["kind"]].get(listed(row["name"])) == words, row
    # The stamp also names the properties for which the demo has no value.
    [stamp] = records(study.query(f"MATCH (s:{LABEL}) RETURN s.properties AS written"))
    for kind, names in json.loads(stamp["written"]).items():
        assert set(map(listed, names)) - {"source", "target"} <= documented[kind].keys(), kind


def test_the_style_has_a_colour_for_every_label_and_type():
    style = Path(schema.__file__).with_name("style.grass").read_text("utf-8")
    colours = dict(re.findall(r"^\w+\.(\w+) \{\n  color: (#\w+);", style, re.MULTILINE))
    ours = {LABEL, RETIRED, "VAXGRAPH_RETIRED", *KINDS}
    assert colours.keys() == ours | set(schema.CLASS_LABELS.values())
    assert {name: colours[label] for name, label in schema.CLASS_LABELS.items()} == COLOURS


def test_browser_shows_persian_names_in_the_colours_of_their_classes(local_demo, months):
    classes = reference.classes([post for own in months.values() for post in own])
    one_of_each = """MATCH (u:User) WITH u ORDER BY u.name IS NOT NULL, u.id
                     RETURN u.class AS class, collect(u)[0] AS u"""
    drawn = {}
    server = LocalServer(local_demo.path / "neo4j")
    with open_page() as (page, outside):
        log_in(page, server.running().browser, server.credentials()[1])
        for cypher in (one_of_each, QUERIES[PICTURE]):
            drawn[cypher] = graph_nodes(run_query(page, cypher))
    assert outside == []

    for cypher, nodes in drawn.items():
        users = [row["u"]["properties"] for row in records(local_demo.query(cypher))]
        assert dict(nodes) == {
            f"{user.get('name', '')} {user['handle']}".strip(): COLOURS[
                classes.get(user["id"], "unclassified")
            ]
            for user in users
        }
    assert {colour for _, colour in drawn[one_of_each]} == set(COLOURS.values())
    assert any(" " not in caption for caption, _ in drawn[one_of_each]), "nobody lacks a name"
    assert any(re.search("[\u0600-\u06ff]{3}", caption) for caption, _ in drawn[QUERIES[PICTURE]])
