"""What the stance models learn from, and the sets that are kept from them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from training import corpora, datasets
from vaxgraph.nlp.language import detect_languages
from vaxgraph.nlp.stance.features import Floats
from vaxgraph.nlp.text import fold

# What people would call a tweet with each label, as shares of anti, neutral and pro. The grades'
# shares follow the development half of Poddar et al., some of which the labeller graded unawares.
TARGETS = {
    "anti": (0.94, 0.04, 0.02),
    "neutral": (0.03, 0.92, 0.05),
    "pro": (0.02, 0.04, 0.94),
    "A": (0.93, 0.06, 0.01),
    "a": (0.62, 0.34, 0.04),
    "n": (0.06, 0.76, 0.18),
    "p": (0.01, 0.27, 0.72),
    "P": (0.02, 0.05, 0.93),
    "x": (0.04, 0.92, 0.04),
    # The first labeller had no grade for "leans pro", and called such tweets neutral.
    "neutral or leans pro": (0.04, 0.62, 0.34),
    # Called plainly neutral, real Persian would teach that whatever sounds real is neutral.
    datasets.UNLABELLED: (0.22, 0.46, 0.32),
}
WEIGHTS = {"plain": 2.0, "caves": 0.5, "invented": 0.6, "background": 0.3, "spliced": 0.5}
_BACKGROUND_TWEETS = 4000
_SPLICED_WORDS = 14

# Nearly every English training tweet says "covid vaccine", since that was the search. Other names
# are put in its place, or a name would come to stand for the few sources that use it.
_SEARCHED = r"(?i)#?(?:covid[-_ ]?(?:19)?|corona ?virus) (vaccin)"
_NAMES = ("", "", "", "", "", "Pfizer ", "Moderna ", "AstraZeneca ", "J&J ", "flu ", "Sputnik ")


@dataclass(frozen=True)
class Mixture:
    """Each frame has `text`, `stance`, `source` and `lang`."""

    train: pl.DataFrame
    # The `text` of the real English tweets that have no label. The teacher labels them.
    rest: pl.DataFrame
    # For choices and calibration.
    development: dict[str, pl.DataFrame]
    # For the card alone. The first of each language gives the figure printed beside results.
    tests: dict[str, pl.DataFrame]


def mixture(data: Path) -> Mixture:
    earlier, later = datasets.poddar(data)
    crowdbreaks, before_covid = datasets.crowdbreaks(data)
    first_labels, written = datasets.english_model_labelled(data), datasets.persian_written()
    background = datasets.persian_background(data, _BACKGROUND_TWEETS + 2 * len(written))
    kept_back = written["text"].str.len_bytes() % 10 == 0
    development = {
        "poddar-earlier-half": _in("en", earlier),
        "crowdbreaks": _in("en", crowdbreaks[-1500:]),
        "late-2021": _in("en", first_labels[-2000:]),
        "persian-written": _in("fa", written.filter(kept_back)),
    }
    tests = {
        "poddar-later-half": _in("en", later),
        "crowdbreaks-held-out": _in("en", before_covid),
        "english-plain-sentences": _in("en", datasets.plain_check("en")),
        "persian-real-texts": _in("fa", datasets.persian_check(data)),
        "persian-plain-sentences": _in("fa", datasets.plain_check("fa")),
    }
    english = [
        datasets.english_graded(data),
        first_labels.with_columns(pl.col("stance").replace("neutral", "neutral or leans pro")),
        datasets.cotfas(data),
        crowdbreaks,
        datasets.half_as_typed(datasets.caves(data, "train")).select(
            "text", stance=pl.lit("anti"), source=pl.lit("caves")
        ),
        datasets.plain("en"),
    ]
    persian = [
        written,
        datasets.persian_invented(data),
        datasets.persian_oblique(),
        datasets.plain("fa"),
        background[:_BACKGROUND_TWEETS],
        _among_real_words(written.filter(~kept_back), background["text"][_BACKGROUND_TWEETS:]),
    ]
    train = pl.concat(
        [
            _in("en", pl.concat(english)),
            _in("fa", pl.concat(persian)),
            _in("other", datasets.other_languages(data)),
        ]
    )
    held_out = [tweets.select("text") for tweets in (*development.values(), *tests.values())]
    unseen = pl.concat([*held_out, datasets.caves_held_out(data)])
    train = datasets.without(train, unseen)
    rest = datasets.without(corpora.english(data), pl.concat([unseen, train.select("text")]))
    folded = fold(rest["text"])
    rest = rest.filter(folded.is_first_distinct() & (detect_languages(rest["text"]) == "en"))
    train, rest = (each.with_columns(renamed(each["text"])) for each in (train, rest))
    return Mixture(train, rest.select("text"), development, tests)


def targets(tweets: pl.DataFrame) -> Floats:
    """Return each tweet's weight on each stance."""
    weights = tweets["source"].replace_strict(WEIGHTS, default=1.0).to_numpy()
    return np.array([TARGETS[label] for label in tweets["stance"]]) * weights[:, None]


def renamed(texts: pl.Series) -> pl.Series:
    """In half of the texts, call the vaccine by another name."""
    drawn = np.random.default_rng(0).integers(0, 2 * len(_NAMES), len(texts))
    text = pl.lit(texts)
    for number, name in enumerate(_NAMES):
        other = pl.lit(texts).str.replace_all(_SEARCHED, f"{name}${{1}}")
        text = pl.when(pl.Series(drawn == number)).then(other).otherwise(text)
    return pl.select(text=text).to_series()


def _among_real_words(tweets: pl.DataFrame, real: pl.Series) -> pl.DataFrame:
    """Put part of a real tweet before or after each text, to teach that it changes nothing."""
    words = real[: len(tweets)].str.split(" ").list.head(_SPLICED_WORDS).list.join(" ")
    text = (
        pl.when(pl.int_range(pl.len()) % 2 == 0)
        .then(pl.format("{} {}", words, "text"))
        .otherwise(pl.format("{} {}", "text", words))
    )
    return tweets.with_columns(text=text, source=pl.lit("spliced"))


def _in(lang: str, tweets: pl.DataFrame) -> pl.DataFrame:
    return tweets.with_columns(lang=pl.lit(lang))
