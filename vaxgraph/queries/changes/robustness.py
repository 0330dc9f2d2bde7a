"""Whether the verdicts and the influencers survive other reasonable choices."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from vaxgraph.core.errors import require_positive
from vaxgraph.core.result import Result
from vaxgraph.core.vocabulary import TIE_KINDS
from vaxgraph.nlp.terms import TermGroups
from vaxgraph.nlp.text import fold
from vaxgraph.queries.changes.judgement import UNITS, Judgement
from vaxgraph.queries.changes.question import Question
from vaxgraph.queries.influencers import leading
from vaxgraph.queries.keywords import BY_TOPIC
from vaxgraph.queries.verdicts.decide import CHANGED, TOO_LITTLE

_CHOSEN = "as_chosen"
# The Persian study prints its nine keywords in English only. The Persian spellings are ours.
PAPER_KEYWORDS = [
    *("vaccine", "vaccines", "vaccination", "vaccinations", "astra", "astrazeneca", "pfizer"),
    *("moderna", "sputnik", "covaxin", "sinopharm", "واکسن", "واکسیناسیون", "آسترا", "آسترازنکا"),
    *("فایزر", "مدرنا", "اسپوتنیک", "کوواکسین", "سینوفارم"),
]
_HALVES = 5


def robustness(question: Question) -> Result:
    """The verdicts again under each variant, and whether they agree with those as chosen."""
    variants = [(_CHOSEN, question), *_variants(question)]
    variants.append(("another_seed", replace(question, seed=question.seed + 1)))
    tables, empty = [], []
    for name, variant in variants:
        if name != _CHOSEN and variant.interactions.is_empty():
            empty.append(name)
            continue
        kept = ["split", "measure", "verdict", "step", "low", "high", "block_days"]
        tables.append(
            Judgement(variant)
            .verdicts()
            .select(
                pl.lit(name).alias("variant"),
                *kept,
                interactions=pl.lit(variant.interactions.height, pl.Int64),
            )
        )
    verdict, rising = pl.col("verdict"), pl.col("step") > 0
    agrees = (verdict == verdict.first()) & ((verdict != CHANGED) | (rising == rising.first()))
    judged = (verdict != TOO_LITTLE) & (verdict.first() != TOO_LITTLE)
    table = pl.concat(tables).with_columns(
        agrees=pl.when(judged).then(agrees).over("split", "measure")
    )
    notes = (
        "`agrees` says whether the verdict, and the direction of a change, is that of as_chosen. "
        "A variant with fewer interactions can miss a step, so compare the intervals too. "
        "Report every row: the best of many tries is no test.",
        UNITS,
        *([f"No interactions are left in {', '.join(empty)}."] if empty else []),
    )
    return Result(table, notes)


def top_stability(question: Question, top: int) -> Result:
    """How many of each month's influencers keep a place under each variant."""
    require_positive("top", top)
    months = pl.concat(span.of(question.interactions) for span in question.periods)
    leaders = _leaders(months, top)
    table = leaders.group_by("month").agg(listed=pl.len().cast(pl.Int64)).sort("month")

    def kept(interactions: pl.DataFrame) -> pl.Series:
        both = leaders.join(_leaders(interactions, top), ["month", "user_id"])["month"]
        counts = table.join(both.value_counts(), "month", "left", maintain_order="left")
        return counts["count"].fill_null(0).cast(pl.Int64)

    tweet, rng = months["tweet"].rle_id().to_numpy(), np.random.default_rng(question.seed)
    halves = [kept(months.filter((rng.random(len(tweet)) < 0.5)[tweet])) for _ in range(_HALVES)]
    columns = {"half_the_tweets": pl.select(pl.mean_horizontal(halves)).to_series()}
    for name, variant in _variants(question):
        if not variant.interactions.is_empty():
            columns[name] = kept(variant.interactions)
    note = (
        f"Of each month's top {top} by degree, how many stay in it under each variant. "
        f"half_the_tweets is the mean of {_HALVES} random halves (seed {question.seed})."
    )
    return Result(table.with_columns(**columns), (note,))


def _variants(question: Question) -> Iterator[tuple[str, Question]]:
    part = question.part
    slices = {
        **{f"{kind}_ties": replace(part, ties=(kind,)) for kind in TIE_KINDS},
        "all_ties": replace(part, ties=TIE_KINDS),
        "no_repeated_texts": replace(part, drop_repeated=True),
        "no_coordinated": replace(part, drop_coordinated=True),
    }
    yield from ((name, replace(question, part=s)) for name, s in slices.items() if s != part)
    relevant = question.context.tweets.filter("relevant")
    tweets = relevant.select("id", "text", by_topic=BY_TOPIC).collect()
    if tweets["by_topic"].any():
        yield "no_adopted_topics", replace(question, only=tweets["id"].filter(~tweets["by_topic"]))
    matches = TermGroups({"paper": PAPER_KEYWORDS}).match(fold(tweets["text"]))
    yield "paper_keywords", replace(question, only=tweets["id"].filter(matches.list.len() > 0))


def _leaders(interactions: pl.DataFrame, top: int) -> pl.DataFrame:
    both_ways = pl.concat(
        interactions.select("month", user_id=one, partner=other)
        for one, other in (("source", "target"), ("target", "source"))
    )
    users = both_ways.group_by("month", "user_id").agg(
        degree=pl.col("partner").n_unique(), interactions=pl.len()
    )
    return leading(users, top).select("month", "user_id")
