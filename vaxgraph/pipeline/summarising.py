"""Writing summaries of the current model's topics, and training their scorer. Hold the lock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from vaxgraph.core.errors import InputError, NoDataError, require_choice, require_seed
from vaxgraph.core.progress import progress
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.nlp.stance.own.transformer import INSTALL
from vaxgraph.pipeline.files import remove
from vaxgraph.pipeline.inputs import Source
from vaxgraph.pipeline.summaries import described, list_summaries
from vaxgraph.pipeline.summary_references import read_references
from vaxgraph.pipeline.summary_store import Summary, read_summaries, save_summaries, scorer_file
from vaxgraph.pipeline.topic_store import _read, write_json
from vaxgraph.queries.context import Context
from vaxgraph.queries.topic_model import StoredTopics, listed
from vaxgraph.queries.topics import WORDING, assigned_tweets
from vaxgraph.topics import encoder
from vaxgraph.topics.lemmas import LANGUAGES
from vaxgraph.topics.summaries.candidates import Candidates, candidates
from vaxgraph.topics.summaries.scorer import Example, Scorer, cross_validated, rouge, train
from vaxgraph.topics.summaries.subject import Background

SAMPLE = 300
_FEWEST_REFERENCES = 3


@dataclass(frozen=True)
class Request:
    generator: str | None
    # The language that the generator writes.
    lang: str
    seed: int

    def __post_init__(self) -> None:
        require_choice("language for a generator", self.lang, list(LANGUAGES))
        require_seed(self.seed)


@dataclass(frozen=True)
class _Draft:
    topic: int
    ids: pl.Series
    background: Background
    # The one that was asked, whether or not anything that it wrote was faithful.
    generator: str | None
    found: Candidates | None


def summarise(context: Context, part: Slice, request: Request) -> Result:
    model = context.topics.model
    scorer, name = _scorer(model)
    summaries = read_summaries(model)
    topics = model.topics["topic"].to_list() if part.topic is None else [part.topic]
    drafts = list(_drafts(context, part, topics, request))
    for draft in drafts:
        if found := draft.found:
            # The shipped scorer's choice of a quoted candidate measures no better than the first.
            ranked = found.generated or name == "own"
            best = scorer.best(found.features) if ranked else 0
            summaries[draft.topic] = Summary(
                topic=draft.topic,
                summary=found.texts[best],
                kind="generated" if found.generated else "quoted",
                tweet_ids=draft.ids.gather(found.tweets[best]).to_list(),
                tweets_read=len(draft.ids),
                slice=described(part),
                generator=draft.generator if found.generated else None,
                scorer=name if ranked else None,
                seed=request.seed,
            )
    save_summaries(model, summaries)
    listing = list_summaries(context, part)
    return replace(listing, notes=(*_notes(drafts, request), *listing.notes))


def train_scorer(
    context: Context, part: Slice, source: Source, encoding: str | None, request: Request
) -> Result:
    model = context.topics.model
    references = read_references(source, encoding, model)
    drafts = list(_drafts(context, part, list(references), request))
    examples = [
        Example(found.features, rouge(found.texts, references[d.topic], d.background.rarity))
        for d in drafts
        if (found := d.found)
    ]
    examples = [example for example in examples if np.ptp(example.quality)]
    if len(examples) < _FEWEST_REFERENCES:
        raise InputError(
            f"Only {len(examples)} of the {len(references)} references can rank candidates, and "
            f"training needs {_FEWEST_REFERENCES}. Write one for more topics, each in its topic's "
            "language."
        )
    shipped = Scorer.shipped()
    write_json(scorer_file(model), train(examples, shipped))
    row = {
        "references": len(examples),
        "rouge_first": np.mean([example.quality[0] for example in examples]),
        "rouge_shipped": np.mean([example.kept_by(shipped) for example in examples]),
        "rouge_trained": np.mean(cross_validated(examples, shipped)),
    }
    unused = len(references) - len(examples)
    usual = "rouge_shipped" if request.generator else "rouge_first"
    return Result(
        pl.DataFrame([row]),
        (
            f"`vaxgraph topics summarise` now ranks the candidates of {model.name} with your "
            f"scorer. `rouge_trained` is cross-validated; if it is below `{usual}`, go back "
            "with `vaxgraph topics scorer --reset`.",
            *([f"{unused} references were not used: they rank no candidates."] if unused else []),
            *_notes(drafts, request),
        ),
    )


def reset_scorer(model: StoredTopics) -> Result:
    remove(scorer_file(model))
    row = {"scorer": "shipped", "references": Scorer.shipped().references}
    note = f"{model.name} uses the shipped scorer, which ranks generated candidates only."
    return Result(pl.DataFrame([row]), (note,))


def _scorer(model: StoredTopics) -> tuple[Scorer, str]:
    if not (file := scorer_file(model)).exists():
        return Scorer.shipped(), "shipped"
    return _read(file, Scorer, "Run `vaxgraph topics scorer --reset`."), "own"


def _drafts(
    context: Context, part: Slice, topics: Sequence[int], request: Request
) -> Iterator[_Draft]:
    """A topic is read against the others of its brand and language, also if they are not asked."""
    tweets = assigned_tweets(context, replace(part, topic=None))
    asked = tweets.filter(pl.col("topic").is_in(topics))
    if asked.is_empty():
        raise NoDataError("That slice holds no tweet of the topics to summarise. Widen it.")
    generator = None
    if request.generator and request.lang in asked["lang"] and encoder.available():
        from vaxgraph.topics.summaries.generator import Generator

        generator = Generator.open(request.generator)
    fits = tweets.join(context.topics.model.topics.select("topic", "brand"), "topic")
    with progress("Summarising", asked["topic"].n_unique()) as advance:
        for (_, lang), fit in fits.sort("topic").group_by("brand", "lang", maintain_order=True):
            if not fit["topic"].is_in(topics).any():
                continue
            groups = fit.partition_by("topic", maintain_order=True)
            samples = {own["topic"][0]: _sample(own, request.seed) for own in groups}
            background = Background(pl.concat(samples.values())["text"])
            writer = generator if lang == request.lang else None
            for topic, sample in samples.items():
                if topic in topics:
                    found = candidates(sample["text"], background, writer)
                    name = writer.name if writer else None
                    yield _Draft(topic, sample["id"], background, name, found)
                    advance(1)


def _sample(tweets: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The `id` and `text` of random tweets, with copies of a text passed over."""
    distinct = tweets.select("id", "text").sort("id").filter(WORDING.is_first_distinct())
    return distinct[np.random.default_rng(seed).permutation(distinct.height)[:SAMPLE]]


def _notes(drafts: list[_Draft], request: Request) -> list[str]:
    def of(topics: list[int], note: str) -> list[str]:
        return [note.format(listed(topics))] if topics else []

    notes = of(
        [draft.topic for draft in drafts if not draft.found],
        "These topics have no whole sentence that is free of handles and links: {}.",
    )
    if not request.generator:
        return notes
    if not encoder.available():
        return [
            *notes,
            f"Summaries are quoted: a generator needs torch and transformers. {INSTALL}",
        ]
    language = LANGUAGES[request.lang]
    quoted = [draft for draft in drafts if draft.found and not draft.found.generated]
    return [
        *notes,
        *of(
            [draft.topic for draft in quoted if not draft.generator],
            f"These topics are quoted, as the generator writes {language} only: {{}}.",
        ),
        *of(
            [draft.topic for draft in quoted if draft.generator],
            "These topics are quoted, as the generator wrote nothing that a tweet says: {}.",
        ),
    ]
