"""The tables that `coordination` prints."""

import polars as pl

from vaxgraph.core.errors import InputError, require_choice
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import COORDINATION_VIEWS
from vaxgraph.queries.context import Context
from vaxgraph.queries.coordination.groups import Coordination, Rule
from vaxgraph.queries.corrected import sliced_tweets
from vaxgraph.queries.series import no_data_notes

_NAMED = 5


def coordination(context: Context, part: Slice, rule: Rule, view: str = "groups") -> Result:
    require_choice("view", view, COORDINATION_VIEWS)
    found = _search(context, part, rule)
    table = {"groups": _groups, "users": _users, "pairs": _pairs}[view](context, found)
    return Result(table, (*no_data_notes(context, part), *_notes(context, part, found, view)))


def evidence_of(context: Context, part: Slice, rule: Rule, group: str) -> pl.DataFrame:
    """The `id` and `signals` of the tweets that a group rests on."""
    evidence = _search(context, part, rule).evidence.filter(group=group)
    if evidence.is_empty():
        raise InputError(
            f"There is no coordinated group {group!r}. Take the name from `vaxgraph coordination`, "
            "and give both commands the same options."
        )
    return evidence.select("id", "signals")


def _search(context: Context, part: Slice, rule: Rule) -> Coordination:
    context.require_authors()
    ids = sliced_tweets(context, part)["id"].implode()
    tweets = context.tweets.filter(pl.col("id").is_in(ids))
    return Coordination(tweets, rule, context.settings.dates)


def _users(context: Context, found: Coordination) -> pl.DataFrame:
    accounts = found.accounts.sort(
        pl.len().over("group"), "group", "tweets", "user_id", descending=[True, False, True, False]
    )
    return context.with_handles(accounts).select(
        "group", "user_id", "handle", "tweets", "first", "last"
    )


def _groups(context: Context, found: Coordination) -> pl.DataFrame:
    named = (
        _users(context, found)
        .group_by("group", maintain_order=True)
        .agg(top_users=pl.coalesce("handle", "user_id").head(_NAMED))
    )
    firsts = found.evidence.unique("group", keep="first").lazy().select("group", "id")
    examples = context.tweets.select("id", example="text").join(firsts, "id").drop("id")
    return found.groups.join(named, "group", maintain_order="right").join(
        examples.collect(engine="streaming"), "group", maintain_order="left"
    )


def _pairs(context: Context, found: Coordination) -> pl.DataFrame:
    pairs = found.pairs().sort(
        "weight", "source", "target", "signal", descending=[True, *[False] * 3]
    )
    for end in ("source", "target"):
        handles = context.with_handles(pairs.select(user_id=end))["handle"]
        pairs = pairs.with_columns(handles.alias(f"{end}_handle"))
    return pairs.select("source", "source_handle", "target", "target_handle", "signal", "weight")


def _notes(context: Context, part: Slice, found: Coordination, view: str) -> list[str]:
    rule = found.rule
    within = f"within {rule.seconds:,} seconds on the same signal ({', '.join(rule.signals)})"
    if view == "pairs":
        first = (
            f"A weight counts the source's tweets that the target matches {within}, and is at "
            f"least {rule.repeats:,}. A group needs that in both directions."
        )
    else:
        first = (
            f"Groups: {found.groups.height:,}, with {found.accounts.height:,} accounts. Two "
            f"accounts are linked if each has at least {rule.repeats:,} tweets that the other "
            f"matches {within}. `vaxgraph tweets --group NAME` lists the evidence."
        )
    notes = [
        f"Searched {found.searched:,} tweets. {first}",
        "This is behaviour, and says nothing of intent or automation: one newsroom's accounts, "
        "a share button and a campaign look alike.",
    ]
    if found.untimed:
        notes.append(
            f"{found.untimed:,} tweets at midnight sharp were left out: their file seems to give "
            "days without times."
        )
    if (rule, part) != (Rule.of(context.settings), Slice()):
        notes.append(
            "--drop-coordinated and the graph use the groups of the whole study under the "
            "settings in study.toml, which these options do not change."
        )
    return notes
