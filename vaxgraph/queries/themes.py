"""What each camp talks about."""

from itertools import combinations

import polars as pl

from vaxgraph.core.errors import require_choice
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import STANCES, THEME_VIEWS
from vaxgraph.nlp.text import words
from vaxgraph.queries.context import Context
from vaxgraph.queries.series import finish, ratio, roll_up, slice_notes
from vaxgraph.queries.stance import label_notes

_COLUMNS = {**dict.fromkeys(["id", "day", "stance"], pl.String()), "themes": pl.List(pl.String)}
_BATCH = 100_000
_COVERED = pl.col("themes").list.len().fill_null(0) > 0


def theme_table(
    context: Context, part: Slice, view: str = "shares", by: str | None = None, top: int = 50
) -> Result:
    require_choice("view", view, THEME_VIEWS)
    tweets = context.read("themes", part, _COLUMNS)
    stances = [part.stance] if part.stance else STANCES
    themes = {stance: context.labelling.themes[stance] for stance in stances}
    if view == "shares":
        table = _shares(context, part, tweets, themes, by)
    elif view == "coverage":
        daily = tweets.group_by("day", "stance").agg(tweets=pl.len(), covered=_COVERED.sum())
        table = _over_time(context, part, daily, pl.DataFrame({"stance": stances}), by)
        table = table.with_columns(share=ratio("covered", "tweets"))
    elif view == "correlation":
        table = _correlations(tweets, themes)
    else:
        table = _uncovered_words(context, tweets, top)
    if "note" in table.columns:
        table = finish(table, [])
    return Result(table, (*slice_notes(context, part), *label_notes(context, part)))


def _shares(
    context: Context,
    part: Slice,
    tweets: pl.DataFrame,
    themes: dict[str, list[str]],
    by: str | None,
) -> pl.DataFrame:
    pairs = [(stance, theme) for stance, names in themes.items() for theme in names]
    groups = pl.DataFrame(pairs, {"stance": pl.String, "theme": pl.String}, orient="row")
    found = tweets.explode("themes").group_by("day", "stance", theme="themes").len("tweets")
    daily = (
        tweets.group_by("day", "stance")
        .len("stance_tweets")
        .join(groups, "stance")
        .join(found, ["day", "stance", "theme"], "left")
        .select("day", "stance", "theme", "tweets", "stance_tweets")
    )
    table = _over_time(context, part, daily, groups, by)
    return table.with_columns(share=ratio("tweets", "stance_tweets"))


def _over_time(
    context: Context, part: Slice, daily: pl.DataFrame, groups: pl.DataFrame, by: str | None
) -> pl.DataFrame:
    series = roll_up(context, part, by or "month", daily.cast({pl.UInt32: pl.Int64}), groups)
    if by:
        return series
    known = series.filter(pl.col("note").is_null()).drop("period", "start", "note")
    return known.group_by(groups.columns, maintain_order=True).sum()


def _correlations(tweets: pl.DataFrame, themes: dict[str, list[str]]) -> pl.DataFrame:
    """Pearson's r between having one theme and having another, from exact counts."""
    rows = []
    for stance, names in themes.items():
        own = tweets.filter(stance=stance)
        has = {name: own["themes"].list.contains(name).fill_null(False) for name in names}
        for first, second in combinations(names, 2):
            n, a, b = own.height, int(has[first].sum()), int(has[second].sum())
            both = int((has[first] & has[second]).sum())
            spread = (a * (n - a) * b * (n - b)) ** 0.5
            rows.append(
                (stance, first, second, both, (n * both - a * b) / spread if spread else None)
            )
    names_schema = dict.fromkeys(["stance", "theme", "other"], pl.String)
    return pl.DataFrame(
        rows, {**names_schema, "tweets": pl.Int64, "correlation": pl.Float64}, orient="row"
    )


def _uncovered_words(context: Context, tweets: pl.DataFrame, top: int) -> pl.DataFrame:
    """Frequent words of the anti and pro tweets that have no theme.

    Short words, and words as frequent in covered tweets, are grammar rather than a lead.
    """
    sided = tweets.filter(pl.col("stance") != "neutral").select("id", covered=_COVERED)
    texts = context.tweets.select("id", "folded").join(sided.lazy(), "id").collect()
    covered = pl.col("covered")
    uncovered_share = 1 - texts["covered"].sum() / max(texts.height, 1)
    counts = [
        batch.select(covered, word=words(batch["folded"]).list.unique())
        .explode("word")
        .filter(pl.col("word").str.len_chars() > 3)
        .group_by("word")
        .agg(tweets=(~covered).sum().cast(pl.Int64), every=pl.len())
        for batch in (texts.slice(start, _BATCH) for start in range(0, len(texts) or 1, _BATCH))
    ]
    return (
        pl.concat(counts)
        .group_by("word")
        .sum()
        .filter(pl.col("tweets") > 0, pl.col("tweets") / pl.col("every") >= uncovered_share)
        .sort("tweets", "word", descending=[True, False])
        .select("word", "tweets")
        .head(top)
    )
