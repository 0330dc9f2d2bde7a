"""Put the planted debate into words."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.demo.debate import NOBODY, Debate
from vaxgraph.demo.grammar import LANGUAGES, compose, grammar
from vaxgraph.demo.people import People

_BATCH = 25_000
_LINK_SHARE = 0.2
# Of the tweets without a keyword, these are about the vaccine all the same.
_UNNAMED_SHARE = 0.1
_TOPICS = {"anti": "refusal", "neutral": "news", "pro": "uptake"}


def look_up(values: pl.Series, rows: NDArray[np.int64]) -> pl.Series:
    """Return the values at the rows, and null for NOBODY."""
    return values.gather(pl.Series(rows).replace(NOBODY, None))


def draw_texts(debate: Debate, people: People, rng: np.random.Generator) -> pl.DataFrame:
    """Return each tweet's text, lang, stance, theme and topic. A retweet has its original's."""
    # A subject is a stance with one of its themes, as the phrase files list them.
    subjects = [rule.split(".") for rule in grammar("en").rules if rule.startswith(STANCES)]
    recipes = [
        [f"tweet.{stance}", "space", f"{stance}.{theme}", f"ending.{stance}", f"tags.{stance}"]
        for stance, theme in subjects
    ]
    recipes.append(["chatter.first", "space", "chatter.second", "ending.chatter", "tags.chatter"])
    recipe = np.full(len(debate.author), len(subjects))
    _draw_subjects(recipe, debate.relevant, debate, subjects, rng)
    # Unnamed tweets draw from a stream of their own, so that their share changes no other text.
    apart = rng.spawn(1)[0]
    unnamed = np.full(len(recipe), NOBODY)
    chosen = ~debate.relevant & (apart.random(len(recipe)) < _UNNAMED_SHARE)
    _draw_subjects(unnamed, chosen, debate, subjects, apart)
    unnamed_recipes = [[f"unnamed.{s}", "space", f"{s}.{t}", f"ending.{s}"] for s, t in subjects]

    lang = people.circle[debate.author] // len(STANCES)
    handles = people.table["handle"]
    batches = []
    for rows in (slice(start, start + _BATCH) for start in range(0, len(recipe), _BATCH)):
        body, own = compose(recipes, recipe[rows], lang[rows], rng), np.flatnonzero(chosen[rows])
        body.scatter(own, compose(unnamed_recipes, unnamed[rows][own], lang[rows][own], apart))
        batches.append(_address(body, rows, debate, handles, rng))
    text = pl.concat(batches)
    subject = np.where(chosen, unnamed, recipe)

    retweets = np.flatnonzero(debate.retweeted != NOBODY)
    originals = debate.retweeted[retweets]
    repeated = "RT @" + handles.gather(debate.author[originals]) + ": " + text.gather(originals)
    recipe[retweets], lang[retweets] = recipe[originals], lang[originals]
    subject[retweets] = subject[originals]
    source = np.arange(len(text))
    source[retweets] = len(text) + np.arange(len(retweets))
    stances, themes = zip(*subjects, strict=True)
    return pl.DataFrame(
        {
            # Gathering from one chunk shares the texts; from several it would copy them all.
            "text": pl.concat([text, repeated]).rechunk().gather(source),
            "lang": pl.Series(LANGUAGES).gather(lang),
            "stance": pl.Series([*stances, None]).gather(recipe),
            "theme": pl.Series([*themes, None]).gather(recipe),
            "topic": pl.Series([*map(_TOPICS.get, stances), "everyday"]).gather(subject),
        }
    )


def _draw_subjects(
    recipe: NDArray[np.int64],
    chosen: NDArray[np.bool_],
    debate: Debate,
    subjects: list[list[str]],
    rng: np.random.Generator,
) -> None:
    """Set the recipe of each chosen tweet to one of its stance's subjects."""
    for number, name in enumerate(STANCES):
        rows = np.flatnonzero(chosen & (debate.stance == number))
        own = [place for place, (stance, _) in enumerate(subjects) if stance == name]
        recipe[rows] = rng.choice(own, len(rows))


def _address(
    body: pl.Series, rows: slice, debate: Debate, handles: pl.Series, rng: np.random.Generator
) -> pl.Series:
    """Put the replied-to handle before each text, and its mentions and a link after it."""
    replied = debate.replied[rows]
    replied_user = np.where(replied == NOBODY, NOBODY, debate.author[replied])
    page = pl.Series(rng.zipf(1.1, len(body)) % 10**8).cast(pl.String)
    link = ("https://example.org/story/" + page).set(
        pl.Series(rng.random(len(body)) >= _LINK_SHARE), None
    )
    parts = [
        "@" + look_up(handles, replied_user),
        body,
        *("@" + look_up(handles, users[rows]) for users in debate.mentioned),
        link,
    ]
    return pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True)).to_series()
