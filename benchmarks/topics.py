"""Time topic models on real tweets, and compare them with gensim's LDA and with BERTopic."""

import json
import os
import re
import subprocess
import time
from pathlib import Path

import click
import numpy as np
import polars as pl
import psutil

from benchmarks.environments import SCRIPTS, environment
from training import corpora
from vaxgraph.nlp.language import detect_languages
from vaxgraph.nlp.text import fold
from vaxgraph.pipeline.files import fingerprint
from vaxgraph.topics import Recipe, encoder, fit, lda
from vaxgraph.topics.choosing import best_words
from vaxgraph.topics.coherence import TOP_WORDS, coherence, diversity
from vaxgraph.topics.embedding import class_tf_idf
from vaxgraph.topics.method import divergence, tally
from vaxgraph.topics.reading import read_samples
from vaxgraph.topics.recipe import METHODS
from vaxgraph.topics.sampling import originals

CORPORA = {"en": (corpora.vaccine_monthly, 100_000), "fa": (corpora.persian_stream, 20_000)}
LDA_TEXTS, LDA_TOPICS = 20_000, 10
ONE_THREAD = dict.fromkeys(
    [f"{name}_NUM_THREADS" for name in ("OMP", "MKL", "OPENBLAS", "NUMBA")], "1"
)
data_option = click.option("--data", type=Path, required=True, help="The folder of real data.")
lang_option = click.option("--lang", type=click.Choice(CORPORA), multiple=True, default=[*CORPORA])
work_option = click.option(
    "--work", type=Path, required=True, help="Keeps each peer's environment and results."
)


def tweets(data: Path, lang: str) -> pl.DataFrame:
    read, size = CORPORA[lang]
    rows = read(data).unique("id", keep="first").sort("id").sample(size, seed=0, shuffle=True)
    return rows.select("text")


def with_languages(texts: pl.DataFrame) -> pl.DataFrame:
    return texts.with_columns(lang=detect_languages(texts["text"]))


def peer(package: str, script: str, source: Path, given: list, option: str) -> dict:
    """Run a peer on one thread, unless its result on the same input is there."""
    target, home = source.with_stem(f"{source.stem}_out"), source.parent / package
    if target.exists() and json.loads(source.read_bytes()) == given:
        return json.loads(target.read_bytes())
    python = environment(home, package) / "python"
    target.unlink(missing_ok=True)
    source.write_text(json.dumps(given), "utf-8")
    command = [python, SCRIPTS / script, source, option, target]
    subprocess.run(command, check=True, env=os.environ | ONE_THREAD)
    return json.loads(target.read_bytes())


def named(scores: np.ndarray, words: pl.Series) -> list[list[str]]:
    return [words.gather(numbers).to_list() for numbers in best_words(scores, TOP_WORDS)]


@click.group()
def main() -> None:
    """Run the comparisons with OMP_NUM_THREADS=1 and POLARS_MAX_THREADS=1."""


@main.command()
@data_option
@lang_option
@click.option("--tweets", "count", default=1_000_000, help="How many to assign.")
def speed(data: Path, lang: tuple[str, ...], count: int) -> None:
    """Fit by each method's defaults, and assign a million tweets, which are the corpus repeated.

    Run it twice and compare the digests, to see that a new process gives the same topics.
    """
    for code in lang:
        texts = with_languages(tweets(data, code))
        many = texts.sample(count, with_replacement=True, seed=0)
        for method in METHODS:
            start = time.process_time()
            model = fit(texts, Recipe(method))
            fitted = time.process_time()
            found = model.assign(many)["topic"]
            print(
                f"{code} {method}: {model.card.topics} topics, C_v {model.card.c_v:.3f}, in "
                f"{fitted - start:.0f} s of CPU; {count:,} assigned in "
                f"{time.process_time() - fitted:.0f} s, {found.is_null().mean():.1%} to no topic; "
                f"{psutil.Process().memory_info().rss / 1e9:.1f} GB held; digest "
                f"{fingerprint(model.words.rows(), found.to_list())[:8]}",
                flush=True,
            )


@main.command()
@data_option
@lang_option
@work_option
def gensim(data: Path, lang: tuple[str, ...], work: Path) -> None:
    """LDA on the same tokens, with each side's words ranked by chance and in our way."""
    work.mkdir(parents=True, exist_ok=True)
    for code in lang:
        texts = with_languages(tweets(data, code).head(LDA_TEXTS)).filter(lang=code)
        corpus = read_samples(texts, Recipe())[0].corpus
        counts, words = corpus.counts, corpus.words
        numbers = np.repeat(counts.indices, counts.data.astype(int))
        ends = np.cumsum(counts.sum(axis=1).astype(int))[:-1]
        tokens = [text.tolist() for text in np.split(words.to_numpy()[numbers], ends)]
        theirs = peer("gensim", "gensim_lda.py", work / f"{code}_lda.json", tokens, str(LDA_TOPICS))
        order = [theirs["words"].index(word) for word in words]
        print(f"{code}: {len(tokens):,} texts, {len(words):,} words, gensim {theirs['version']}")
        runs = []
        for run in theirs["runs"]:
            label = f"gensim, {run['passes']} passes"
            print(f"  {label}, scores itself: C_v {run['c_v']:.4f}, UMass {run['u_mass']:.4f}")
            runs.append((label, run["cpu_seconds"], np.array(run["chances"])[:, order]))
        for seed in range(3):
            cpu = time.process_time()
            found = lda.prepare(corpus, Recipe(seed=seed))(LDA_TOPICS)
            runs.append((f"ours, seed {seed}", time.process_time() - cpu, found.points**2))
        for label, seconds, chances in runs:
            for ranking, scores in {
                "chance": chances,
                "ours": divergence(chances, counts.sum(axis=0)),
            }.items():
                topics = named(scores, words)
                c_v, umass = coherence(topics, pl.Series(tokens)).mean().row(0)
                print(
                    f"  {label}, {seconds:.2f} s of CPU, ranked by {ranking}: C_v {c_v:.4f}, "
                    f"UMass {umass:.4f}, diversity {diversity(topics):.2f}"
                )


@main.command()
@data_option
@lang_option
@work_option
@click.option("--also", default=200, help="A number of topics to compare at, beside our own.")
def bertopic(data: Path, lang: tuple[str, ...], work: Path, also: int) -> None:
    """Embedding topics from text to topics, each side by its defaults."""
    work.mkdir(parents=True, exist_ok=True)
    for code in lang:
        texts, language = tweets(data, code), "english" if code == "en" else "multilingual"
        given = texts["text"].to_list()
        theirs = peer("bertopic", "bertopic_defaults.py", work / f"{code}.json", given, language)
        encoder.open_encoder.cache_clear()
        cpu = time.process_time()
        texts = with_languages(texts)
        models = [fit(texts, Recipe("embedding"))]
        models[0].assign(texts)
        card = models[0].card
        print(
            f"{code}: BERTopic {theirs['version']} {theirs['cpu_seconds']:.0f} s of CPU, ours "
            f"{time.process_time() - cpu:.0f} s; agreement with the encoder {card.agreement:.2f} "
            f"on {card.agreement_texts}"
        )
        models.append(fit(texts, Recipe("embedding", topics=also)))
        compare(texts, code, models, theirs)


def compare(texts: pl.DataFrame, lang: str, models: list, theirs: dict) -> None:
    """Score each side's words on all the texts, and on those that are no near copy."""
    folded = fold(texts["text"])
    worded = np.flatnonzero(folded.str.contains(r"\p{L}"))
    firsts = worded[np.unique(originals(folded.gather(worded)))]
    vocabulary, ours = models[0].parts[lang].vocabulary, models[0].tokens(texts["text"], lang)
    # BERTopic's own reading: for English it first drops all but letters, digits and spaces.
    dropped = "[^a-z0-9 ]" if lang == "en" else "$^"
    spaced = (re.sub("[\n\t]", " ", text.lower()) for text in texts["text"])
    its_own = pl.Series([re.findall(r"\w\w+", re.sub(dropped, "", text)) for text in spaced])

    def row(label: str, topics: list[list[str]], tokens: pl.Series, sizes: np.ndarray) -> None:
        every, distinct = (coherence(topics, some) for some in (tokens, tokens.gather(firsts)))
        c_v = every["c_v"].fill_null(0)
        print(
            f"  {label}: {len(topics)} topics, unassigned {1 - sizes.sum() / len(texts):.1%}, "
            f"largest {sizes.max() / len(texts):.1%}, C_v {every['c_v'].mean():.3f} (by size "
            f"{np.average(c_v, weights=sizes):.3f}, without copies {distinct['c_v'].mean():.3f}), "
            f"UMass {every['umass'].mean():.2f}, diversity {diversity(topics):.3f}",
            flush=True,
        )

    labels = np.array(theirs["labels"])
    sizes = np.bincount(labels[labels >= 0])
    # Its outliers are one more class, as in its own TF-IDF.
    uses = tally(vocabulary.read(folded).counts().sign(), labels + 1, len(sizes) + 1)
    renamed = named(class_tf_idf(uses.T)[1:], vocabulary.words)
    own_words = [[word for word in theirs["words"][str(n)] if word] for n in range(len(sizes))]
    for model in models:
        best = model.words.filter(pl.col("rank") <= TOP_WORDS)
        topics = best.group_by("topic", maintain_order=True).agg("word")["word"].to_list()
        found = model.assign(texts)["topic"].drop_nulls().to_numpy()
        row("ours", topics, ours, np.bincount(found, minlength=len(topics)))
    # Its topics are numbered by size.
    for count in sorted({len(sizes), *(min(model.card.topics, len(sizes)) for model in models)}):
        row("BERTopic, its words", own_words[:count], its_own, sizes[:count])
        row("BERTopic, our words", renamed[:count], ours, sizes[:count])


if __name__ == "__main__":
    main()
