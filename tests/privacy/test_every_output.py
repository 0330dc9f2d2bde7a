"""Every table that a command reads, and every export, searched for the input's identifiers."""

import zipfile

import click
import networkx as nx
import polars as pl
import pytest

from vaxgraph.cli import main
from vaxgraph.core.rendering import as_json
from vaxgraph.privacy.policy import Rule, rule_for

# These change the study, write files or need a server. Any new command is walked.
NOT_READING = {
    *("run", "demo", "init", "ingest", "annotate", "classify", "forget", "report", "export"),
    *("serve", "neo4j", "query"),
    *(f"labels {name}" for name in ("sample", "sheet", "import", "ask", "remove")),
    *(f"models {name}" for name in ("train", "use", "compare", "remove")),
    *(f"topics {name}" for name in ("fit", "rename", "adopt", "use", "remove", "sheet", "score")),
    *(f"topics {name}" for name in ("summarise", "scorer", "factor")),
}
SPLIT = {"split": "2021-02-09"}
NEEDED = {"compare": SPLIT, "emotion-shift": SPLIT, "user": {"user": "loner_77"}}
VARIANTS = [
    ("classes", {"users": True}),
    ("influencers", {"rank_by": "pagerank"}),
    ("communities", {"view": "users", **SPLIT}),
    ("keywords", {"view": "share", **SPLIT}),
    ("themes", {"view": "uncovered", "top": 1000}),
    ("tweets", {"user": "zorblat_q", "to": "loner_77"}),
    ("tweets", {"group": "2021-03-01-1"}),
    ("compare", {"check": True, **SPLIT}),
    ("compare", {"view": "mixing", "attribute": "passport", **SPLIT}),
    *(("stance", {"attribute": name}) for name in ("party", "town", "passport", "location")),
]


def reading_commands(group=main, prefix=""):
    for name, command in group.commands.items():
        if prefix + name in NOT_READING:
            continue
        if isinstance(command, click.Group):
            yield from reading_commands(command, f"{prefix}{name} ")
            continue
        needed = NEEDED.get(prefix + name, {})
        views = [
            view for each in command.params if each.name == "view" for view in each.type.choices
        ]
        for view in [{"view": view} for view in views] or [{}]:
            yield prefix + name, needed | view


def everything_in(result):
    return f"{as_json(result.table)} {result.notes} {result.constants} {result.layout}"


@pytest.mark.parametrize(("command", "options"), [*reading_commands(), *VARIANTS], ids=str)
def test_each_column_is_decided_and_no_identifier_remains(planted, command, options):
    given = getattr(planted.study, command.replace(" ", "_").replace("-", "_"))(**options)
    schema = given.table.schema
    rules = {name: rule_for(name, schema) for name in schema}
    assert None not in rules.values(), "Decide the new column in vaxgraph/privacy/policy.py."
    result = planted.pseudonyms.result(given)
    assert planted.found_in(everything_in(result)) == set()
    assert pl.Datetime not in result.table.dtypes
    # What identifies nobody is whole: the same rows, and the same notes.
    kept = [name for name, rule in rules.items() if rule == Rule.KEEP and name != "rank"]
    assert result.table.select(kept).sort(pl.all()).equals(given.table.select(kept).sort(pl.all()))
    assert result.notes == given.notes
    assert not given.layout or result.layout.heading == given.layout.heading


def test_the_search_finds_identifiers_where_there_are_some(planted):
    study = planted.study
    for result, some in (
        (study.coordination(), {"sock1puppet"}),
        (study.topics_summaries(), set(study.topics_summaries("tweets").table["id"])),
        (study.rejected(), {"zorblat_q", "someday_x"}),
        (study.themes(view="uncovered", top=1000), {"vashtrel", "xylophrenia"}),
        (study.stance(attribute="town"), {"Zanthorpe"}),
        (study.labels_agreement(), {"gossip0er"}),
    ):
        assert planted.found_in(everything_in(result)) >= some


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.gexf", {}),
        ("a.graphml", {}),
        ("a.csv", {}),
        ("a.csv", {"table": "users"}),
        ("a.csv", {"table": "ties", "by": "month", "ties": "mention,reply,retweet,quote"}),
        ("a.xlsx", {"table": "users", "by": "month"}),
        ("a.parquet", {"retweets": True}),
    ],
    ids=str,
)
def test_no_export_holds_an_identifier_or_the_key(planted, tmp_path, name, options):
    path = tmp_path / name
    planted.study.export(path, pseudonyms=True, **options)
    if path.suffix == ".xlsx":
        text = zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml").decode()
    elif path.suffix == ".parquet":
        text = f"{as_json(pl.read_parquet(path))} {list(pl.read_parquet_metadata(path))}"
    else:
        text = path.read_text("utf-8")
    assert planted.found_in(text) == set()
    assert planted.pseudonyms.names(pl.Series([f"@{planted.someone}"]))[0] in text
    assert (planted.study.path / "secret.toml").read_text().split('"')[-2] not in text


def test_a_pseudonymous_network_is_the_same_network(planted):
    real, hidden = planted.study.to_networkx(), planted.study.to_networkx(pseudonyms=True)
    named = nx.relabel_nodes(hidden, planted.pseudonyms.user_id)
    assert nx.to_dict_of_dicts(named) == nx.to_dict_of_dicts(real)
    assert dict(named.nodes(data="class")) == dict(real.nodes(data="class"))
    order = [(-user["degree"], -user["interactions"]) for _, user in hidden.nodes(data=True)]
    assert order == sorted(order)


def test_an_exported_tweet_has_no_fingerprint(planted):
    tweets = planted.study.to_pandas(pseudonyms=True).table
    assert tweets.columns == [
        *("month", "user_id", "handle", "lang", "retweet", "stance", "stance_source"),
        *("happiness", "anger", "themes", "concerns", "brands", "topic"),
    ]
    assert set(tweets["happiness"]) <= {None, *range(1, 10)}
