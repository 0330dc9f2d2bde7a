"""A paragraph on the methods, which says only what was done to this study."""

from collections.abc import Iterator

import polars as pl

from vaxgraph.report.findings import ALL, PEAKS, Findings
from vaxgraph.report.wording import STEP_NAMES, count, listing, spaced

_SOURCE = "“A Large-Scale Analysis of Persian Tweets Regarding Covid-19 Vaccination”"
_METHODS = {"lda": "LDA", "gsdmm": "GSDMM", "embedding": "clustering sentence embeddings"}
_ALLOWED_FOR = {
    **dict.fromkeys(["clustering", "path_length"], "for chance (by rewiring)"),
    "homophily": "for label noise",
}


def methods(found: Findings) -> str:
    steps = (_data, _stance, _content, _topics, _people, _comparison)
    return " ".join(sentence for step in steps for sentence in step(found))


def _data(found: Findings) -> Iterator[str]:
    held, settings = found.held, found.settings
    yield f"We used vaxgraph {found.versions['vaxgraph']}, which adapts the methods of {_SOURCE}."
    authors = f" by {count(held['authors'], 'author')}" if held["authors"] else ""
    calendar = "Gregorian" if settings.calendar == "gregorian" else "Solar Hijri"
    yield (
        f"The study holds {count(held['tweets'], 'tweet')}{authors} ({found.dates}; time zone "
        f"{settings.timezone}, {calendar} calendar)."
    )
    reasons = {
        "keyword": f"matched one of {count(len(found.labelling.keywords), 'group')} of keywords",
        "collection": "came from a collection on the subject",
        "topic": "had at least half their weight in topics that we marked as being on it",
    }
    relevant = f"Of these, {held['relevant']:,} counted as being about vaccines"
    if len(found.admitted) > 1:
        rules = listing(f"{tweets:,} {reasons[rule]}" for rule, tweets in found.admitted.items())
        yield f"{relevant}: {rules}."
    else:
        yield relevant + "".join(f", as they {reasons[rule]}" for rule in found.admitted) + "."
    if held["retweet_share"]:
        yield "Retweets were left out of shares and classes."


def _stance(found: Findings) -> Iterator[str]:
    sources, labelling = found.stances.sources, found.labelling
    guessed, own = (sources.filter(source=name) for name in ("model", "user"))
    if own.height:
        tweets = count(int(own["tweets"].sum()), "tweet")
        yield f"For {tweets} we supplied the stance (anti, neutral or pro)."
    if guessed.height:
        tweets = count(int(guessed["tweets"].sum()), "tweet")
        yield f"The model {labelling.model} labelled {tweets} as anti, neutral or pro."
        yield from (_for_readers(labelling.accuracy[lang]) for lang in guessed["lang"])
        whole = found.stances.totals[ALL].table.row(0, named=True)
        if whole.get("pro_corrected") is None:
            yield "Shares count these labels, without correction for their errors."
        else:
            yield (
                f"Corrected shares and their 95% intervals come from {whole['method']}, with a "
                f"random sample of {whole['sampled']:,} labelled tweets."
            )
    if none := sources.filter(pl.col("source").is_null())["tweets"].sum():
        yield f"No stance was given to {count(int(none), 'tweet')} that the model could not read."


def _for_readers(accuracy: str) -> str:
    """A model's card ends in advice to the user, which is no part of a paper."""
    return accuracy.split(", so label your own")[0].removesuffix(".") + "."


def _content(found: Findings) -> Iterator[str]:
    emotions = found.emotions
    if emotions.series.table["happiness_tweets"].sum():
        lexicon = (
            "our own lexicon" if found.settings.lexicon else "vaxgraph's model-written lexicon"
        )
        yield (
            f"Happiness and anger are weighted means of a tweet's word ratings from 1 to 9 in "
            f"{lexicon}, averaged by {STEP_NAMES[emotions.step]}. A peak or valley lies at least "
            f"{PEAKS.threshold} standard errors from the median of the {PEAKS.around} periods on "
            "each side."
        )
    if emotions.correlation:
        yield (
            "Correlations with dated series were tested with Bartlett's effective sample size and "
            "Holm's correction."
        )
    if found.content.themes["tweets"].sum():
        themes = count(found.content.themes["theme"].n_unique(), "theme")
        yield f"Keyword lists assigned {themes}, several to a tweet where they matched."
    if found.content.concerns.table["anti_tweets"].sum():
        yield found.labelling.concerns


def _topics(found: Findings) -> Iterator[str]:
    if found.topics is None:
        return
    manifest = found.topics.manifest
    yield (
        f"We fitted {count(found.topics.table.height, 'topic')}"
        f"{', apart for each brand,' * manifest.by_brand} by {_METHODS[manifest.method]} on "
        f"{manifest.texts:,} texts (seed {manifest.seed}), and assigned the "
        f"{manifest.scope} to them."
    )


def _people(found: Findings) -> Iterator[str]:
    if found.people is None or not found.people.overall["users"].sum():
        return
    yield (
        f"In each month an author took the stance of more than {found.settings.class_majority}% of "
        "their labelled tweets; failing that, pro if none was anti, anti if none was pro, and "
        "otherwise mixed."
    )
    if found.people.ranking.table.height:
        yield (
            "A tie runs from the author of a tweet about vaccines to each user whom it mentions or "
            "replies to, and a month's influencers are the 40 users with the most distinct "
            "partners."
        )


def _comparison(found: Findings) -> Iterator[str]:
    if found.networks is None:
        return
    table = found.networks.comparison.table
    row = table.row(0, named=True)
    yield (
        f"We described the networks before and from {found.split_name} ({row['before_days']:,} and "
        f"{row['after_days']:,} days), keeping users with at least "
        f"{count(row['threshold'], 'interaction')}, by mean in-degree, density, clustering, path "
        "length and Newman's assortativity by class, with users classed over each whole period."
    )
    if (tested := table.drop_nulls("step")).is_empty():
        yield "The data were too few to test for a change."
        return
    allowed = listing(
        dict.fromkeys(["for volume", *filter(None, map(_ALLOWED_FOR.get, tested["measure"]))])
    )
    yield (
        f"To test for a change, we measured all users' ties in {tested['block_days'][0]}-day "
        f"blocks, allowing {allowed}, and fitted a level, a linear trend and a step at that date "
        f"with AR(1) errors, with Holm's correction at 5% (seed {row['seed']})."
    )
    if untested := [name for name in table["measure"] if name not in tested["measure"]]:
        yield f"The data were too few to test {listing(map(spaced, untested))}."
