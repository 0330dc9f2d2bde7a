"""Remakes and measures every shipped model: python -m training DATA WORK"""

import argparse
from pathlib import Path

import polars as pl

from training import check_language, concerns, corpora, language, stance, teacher, vectors
from training.mixture import mixture
from vaxgraph.nlp.stance import DEFAULT_MODEL, thorough
from vaxgraph.nlp.stance.shipped import ShippedModel

parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
parser.add_argument("data", type=Path, help="the folder that holds corpora/ and labelled/")
parser.add_argument("work", type=Path, help="keeps the teacher and word vectors between runs")
options = parser.parse_args()
data, work = options.data, options.work
if not all((data / name).is_dir() for name in ("corpora", "labelled")):
    parser.error(f"{data} must hold corpora/ and labelled/; docs/models.md lists their files")
work.mkdir(parents=True, exist_ok=True)

language.build()
print(check_language.measure(data))

tweets = mixture(data)
if not (work / "teacher").exists():
    teacher.train(tweets.train, work / "teacher")
teacher.ship(work / "teacher")
taught = teacher.label(work / "teacher", tweets.rest["text"])

ours = tweets.train.filter(pl.col("lang").is_in(stance.LANGUAGES))
texts = [each["text"] for each in (ours, corpora.english(data), corpora.persian_stream(data))]
network = stance.build_network(
    tweets, taught, *vectors.word_vectors(pl.concat(texts), work / "vectors.parquet")
)
stance.build_ngrams(tweets, taught)
for folder, load in {
    DEFAULT_MODEL: lambda: ShippedModel(DEFAULT_MODEL),
    thorough.FOLDER: thorough.ThoroughModel,
}.items():
    stance.calibrate(folder, load(), tweets)
    stance.measure(folder, load(), tweets)
concerns.measure(data, concerns.build(data, network))
