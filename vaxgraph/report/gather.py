"""Running the analyses that a report shows."""

import json
import re
from collections.abc import Callable
from importlib.metadata import version
from importlib.resources import files

import polars as pl

from vaxgraph.core.errors import NoDataError
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import WHOLE_SLICE
from vaxgraph.pipeline.engines import engine_name
from vaxgraph.pipeline.files import file_digest
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.pipeline.state import State
from vaxgraph.pipeline.status import status
from vaxgraph.queries import overview
from vaxgraph.queries.changes.question import Question
from vaxgraph.queries.class_views import classes
from vaxgraph.queries.concerns import concern_series
from vaxgraph.queries.context import Context
from vaxgraph.queries.correlation import emotion_correlation
from vaxgraph.queries.emotion import emotion_series
from vaxgraph.queries.influencers import influencers
from vaxgraph.queries.keywords import keyword_table
from vaxgraph.queries.peaks import emotion_peaks
from vaxgraph.queries.remembering import Remembering
from vaxgraph.queries.scoring import Scoring
from vaxgraph.queries.stance import stance_series
from vaxgraph.queries.themes import theme_table
from vaxgraph.queries.words import frequent_words
from vaxgraph.report import findings
from vaxgraph.report.choices import Choices, Series
from vaxgraph.report.disclosure import Disclosure
from vaxgraph.report.findings import ALL, PEAKS, SIDES, WEEK, Findings
from vaxgraph.report.gather_topics import gather_topics
from vaxgraph.report.timeline import Timeline

_WORDS, _ATTRIBUTES, _SERIES = 80, 2, 3
_USUAL_SERIES = ("case|confirmed|ابتلا|مبتلا", "death|فوت|مرگ")
_WHOLE = Slice()


def gather_findings(
    pipeline: Pipeline, opened: Context, state: State, choices: Choices, shown: Disclosure
) -> Findings:
    context, split = Remembering.of(opened), choices.split
    summary = status(pipeline, state)
    daily = keyword_table(context, _WHOLE, "share").table
    timeline = Timeline.of(daily, context.settings.dates, split)
    parts = {ALL: _WHOLE}
    if split:
        parts |= dict(zip(SIDES, (Slice(until=split), Slice(since=split)), strict=True))
    people, networks, no_authors = None, None, ""
    try:
        context.require_authors()
    except NoDataError as error:
        no_authors = str(error)
    else:
        ranked = influencers(context, _WHOLE)
        people = _people(context, shown.ranking(ranked))
        if split:
            # Its libraries take longer to import than a small report takes to make.
            from vaxgraph.report.gather_networks import gather_networks

            question = Question(context, _WHOLE, [split], choices.threshold)
            networks = gather_networks(question, shown.names(ranked.table), shown)
    scoring = Scoring(context, pipeline.folder.path)
    return Findings(
        status=shown.result(summary.noting(*state.plan.notes)),
        warnings=tuple(map(shown.note, state.plan.notes)),
        settings=context.settings,
        labelling=context.labelling,
        versions=_versions(pipeline),
        pseudonyms=shown.pseudonyms is not None,
        timeline=timeline,
        relevance={
            step: overview.relevant_share(context, daily, step)
            for step in (timeline.steps[0], "day")
        },
        around=keyword_table(context, _WHOLE, "share", split).table if split else None,
        admitted=overview.admitted(context),
        stances=_stances(context, timeline, parts, shown),
        emotions=_emotions(scoring, parts, choices.series),
        content=findings.Content(
            themes=theme_table(context, _WHOLE).table,
            correlations=theme_table(context, _WHOLE, "correlation").table,
            concerns=concern_series(context, _WHOLE),
            brands=overview.brand_stances(context),
            words=shown.counted_words(frequent_words(context, _WORDS)),
        ),
        topics=gather_topics(context, timeline.steps[0], shown),
        no_authors=no_authors,
        people=people,
        networks=networks,
    )


def _stances(
    context: Context, timeline: Timeline, parts: dict[str, Slice], shown: Disclosure
) -> findings.Stances:
    by_attribute = {}
    for name, groups in list(overview.grouping_attributes(context))[:_ATTRIBUTES]:
        table = stance_series(context, _WHOLE, WHOLE_SLICE, attribute=name).table
        by_attribute[name] = shown.result(Result(table.filter(pl.col("group").is_in(groups)))).table
    return findings.Stances(
        series={step: stance_series(context, _WHOLE, step) for step in timeline.steps},
        totals=_each(parts, lambda part: stance_series(context, part, WHOLE_SLICE)),
        by_attribute=by_attribute,
        sources=overview.label_sources(context),
    )


def _emotions(
    scoring: Scoring, parts: dict[str, Slice], series: Series | None
) -> findings.Emotions:
    step = overview.finest_step(scoring, PEAKS.min_tweets)
    correlation = outside = None
    if series:
        asked = series.comparison()
        correlation = emotion_correlation(scoring, _WHOLE, asked, series.min_tweets)
        drawn = _worth_drawing(correlation.table, series.named)
        outside = overview.outside_means(scoring.context, asked, step, drawn)
    return findings.Emotions(
        step=step,
        series=emotion_series(scoring, _WHOLE, step, WEEK if step == "day" else 1),
        totals=_each(parts, lambda part: emotion_series(scoring, part, WHOLE_SLICE)),
        peaks=emotion_peaks(scoring, _WHOLE, step, *PEAKS),
        correlation=correlation,
        outside=outside,
    )


def _each(parts: dict[str, Slice], analysis: Callable[[Slice], Result]) -> dict[str, Result]:
    return {name: analysis(part) for name, part in parts.items()}


def _worth_drawing(correlations: pl.DataFrame, named: bool) -> list[str]:
    """Of a file's many columns, those that read as cases and deaths. Never the best correlated."""
    series = correlations.select("series", "kind").unique(maintain_order=True)
    names = series["series"].to_list()
    if named or len(names) <= _SERIES:
        return names[:_SERIES]
    counts_first = series.sort(pl.col("kind") != "count", maintain_order=True)["series"]
    found = ([n for n in counts_first if re.search(usual, n, re.I)] for usual in _USUAL_SERIES)
    return list(dict.fromkeys(each[0] for each in found if each)) or names[:_SERIES]


def _people(context: Context, ranking: Result) -> findings.People:
    def view(name: str, by: str = "month") -> Result:
        return classes(context, _WHOLE, name, by, users=False, wrong=None)

    return findings.People(
        classes=view("shares"),
        tweets_per_user=view("tweets").table,
        moves=overview.all_moves(view("moves").table),
        overall=view("shares", WHOLE_SLICE).table,
        ranking=ranking,
        ranked_classes=influencers(context, _WHOLE, view="classes").table,
    )


def _versions(pipeline: Pipeline) -> dict[str, str]:
    annotator = pipeline.annotator
    card = (files("vaxgraph.nlp.concerns") / "card.json").read_bytes()
    lists = {"Keywords": annotator.keywords, "Brands": annotator.brands, "Themes": annotator.themes}
    if annotator.lexicon:
        lists["Emotion lexicon"] = annotator.lexicon
    return {
        "vaxgraph": version("vaxgraph"),
        "Stance model": f"{annotator.model.name}, fingerprint {annotator.model.fingerprint[:16]}",
        "Concern model": f"fingerprint {json.loads(card)['fingerprint']}",
        "Emotion lexicon": "that of this release",
        **{name: f"the study's file, digest {file_digest(at)[:8]}" for name, at in lists.items()},
        "Graph engine": engine_name(pipeline.folder),
    }
