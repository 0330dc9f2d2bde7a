"""The labelled texts that the stance model is trained and measured on.

Each reader of labelled texts returns the columns `text`, `stance` and `source`.
"""

from itertools import cycle, islice
from pathlib import Path

import polars as pl

from training import corpora
from vaxgraph.nlp.keywords import DEFAULT_KEYWORDS, load_keywords
from vaxgraph.nlp.language import detect_languages
from vaxgraph.nlp.text import fold

UNLABELLED = "unlabelled"

_OWN = Path(__file__).with_name("data")
_PODDAR_NAMES = {"AntiVax": "anti", "Neutral": "neutral", "ProVax": "pro"}
_ZINDI_NAMES = {"-1.0": "anti", "0.0": "neutral", "1.0": "pro"}
_OTHER_NAMES = {
    **{"2": "anti", "3": "neutral", "1": "pro"},
    **{"Against": "anti", "None": "neutral", "Favor": "pro"},
}
_CONCERN_LETTERS = {
    **{"s": "side-effect", "i": "ineffective", "r": "rushed", "h": "pharma", "m": "mandatory"},
    **{"u": "unnecessary", "o": "political", "c": "conspiracy", "g": "ingredients"},
    **{"y": "country", "l": "religious", "-": "none"},
}
_VACCINE_NAMES = {
    "en": (
        "the vaccine, the Pfizer vaccine, the jab, the Moderna vaccine, the covid vaccine, Pfizer,"
        " the flu shot, the AstraZeneca vaccine, this vaccine, the booster, the MMR vaccine"
    ),
    "fa": (
        "واکسن, واکسن فایزر, سینوفارم, واکسن کرونا, واکسن برکت, آسترازنکا, این واکسن,"
        " واکسن اسپوتنیک, واکسن آنفولانزا, واکسن مدرنا, فایزر"
    ),
}
_NAMES_PER_SENTENCE = 3


def cotfas(data: Path) -> pl.DataFrame:
    rows = _read(data / "labelled/stance-en/cotfas_data.csv")
    return _labelled(rows, "tweet", pl.col("label").replace_strict(_PODDAR_NAMES), "cotfas")


def poddar(data: Path) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the earlier half, for choices and calibration, and the later half, for the test."""
    rows = _read(data / "labelled/stance-en/our_labelled_data.csv").drop_nulls("majority_label")
    by_time = rows.sort(pl.col("id").cast(pl.Int64))
    stance = pl.col("majority_label").replace_strict(_PODDAR_NAMES)
    return _split(_labelled(by_time, "tweet", stance, "poddar"), len(rows) // 2)


def crowdbreaks(data: Path) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return a part for training, and 1,000 tweets for the test."""
    rows = (
        _read(data / "labelled/zindi-crowdbreaks/Train.csv")
        # Every three-way tie between raters was published as anti.
        .filter(pl.col("label").is_in(list(_ZINDI_NAMES)), pl.col("agreement").cast(float) > 0.5)
        .with_columns(
            pl.col("safe_text").str.replace_many({"<user>": "@user", "<url>": "https://t.co/x"})
        )
        # The ids are random strings.
        .sort("tweet_id")
    )
    tweets = _labelled(rows, "safe_text", pl.col("label").replace_strict(_ZINDI_NAMES), "zindi")
    return _split(tweets, len(tweets) - 1000)


def english_model_labelled(data: Path) -> pl.DataFrame:
    """Return the model-labelled English tweets, oldest first."""
    labels = _read(data / "labelled/stance-en-model/labels.csv")
    rows = labels.join(corpora.vaccine_monthly(data), on="id")
    rows = rows.filter(detect_languages(rows["text"]) == "en").sort(pl.col("id").cast(pl.Int64))
    return _labelled(rows, "text", pl.col("stance"), "model")


def english_graded(data: Path) -> pl.DataFrame:
    """Return real tweets with the model-given grades that data/guide.md defines."""
    return _labelled(_graded(data), "text", pl.col("label"), "graded")


def other_languages(data: Path) -> pl.DataFrame:
    """Return human-labelled French, German, Italian and Arabic tweets."""
    files = sorted((data / "labelled/vaccineu").glob("*.csv"))
    european = pl.concat(pl.read_csv(file, infer_schema=False, separator="\t") for file in files)
    arabic = _read(data / "labelled/mawqif/Mawqif_AllTargets_Train.csv")
    rows = pl.concat(
        [
            european.select("text", pl.col("label").replace_strict(_OTHER_NAMES, default=None)),
            arabic.filter(target="Covid Vaccine").select(
                "text", label=pl.col("stance").replace_strict(_OTHER_NAMES, default=None)
            ),
        ]
    )
    return _labelled(rows.drop_nulls(), "text", pl.col("label"), "other languages")


def caves(data: Path, split: str) -> pl.DataFrame:
    """Return `text`, as published with spaces around its punctuation, and `concerns`."""
    rows = _read(data / f"labelled/caves/{split}.csv")
    return rows.select("text", concerns=pl.col("labels").str.split(" "))


def _as_typed(text: pl.Expr) -> pl.Expr:
    """Undo the spaces that CAVES put around apostrophes and hyphens."""
    return text.str.replace_all(r"(\w) ([’'-]) (\w)", "${1}${2}${3}").str.replace_all(
        r" ([.,!?:;%)])", "${1}"
    )


def half_as_typed(tweets: pl.DataFrame) -> pl.DataFrame:
    """Leave every other CAVES text as it was published, so that both spellings are read alike."""
    text = (
        pl.when(pl.int_range(pl.len()) % 2 == 0).then(_as_typed(pl.col("text"))).otherwise("text")
    )
    return tweets.with_columns(text)


def caves_held_out(data: Path) -> pl.DataFrame:
    """Return the `text` of the validation and test splits, in both spellings."""
    texts = pl.concat(caves(data, split).select("text") for split in ("val", "test"))
    return pl.concat([texts, texts.select(_as_typed(pl.col("text")))])


def graded_concerns(data: Path) -> pl.DataFrame:
    """Return `text` and `concerns` of the tweets that were graded anti."""
    letters = pl.col("concerns").fill_null("-").str.split("")
    return (
        _graded(data)
        .filter(pl.col("label").is_in(["A", "a"]))
        .select("text", letters.list.eval(pl.element().replace_strict(_CONCERN_LETTERS)))
    )


def plain(lang: str) -> pl.DataFrame:
    """Return short model-written sentences, with the names of vaccines in turn in place of `{}`.

    Every name comes about as often with each stance, which teaches that a name shows none.
    """
    names = cycle(_VACCINE_NAMES[lang].split(", "))
    sentences = read_tabs(_OWN / "plain.tsv").filter(lang=lang).select("text", "stance")
    filled = [
        (text.format(name), stance)
        for text, stance in sentences.rows()
        for name in islice(names, _NAMES_PER_SENTENCE)
    ]
    rows = pl.DataFrame(filled, sentences.schema, orient="row")
    return _labelled(rows, "text", pl.col("stance"), "plain")


def plain_check(lang: str) -> pl.DataFrame:
    """Return other short model-written sentences. Never train on them."""
    rows = read_tabs(_OWN / "plain_check.tsv").filter(lang=lang)
    return _labelled(rows, "text", pl.col("stance"), "check")


def persian_invented(data: Path) -> pl.DataFrame:
    rows = read_tabs(data / "labelled/stance-fa-model/tweets.tsv")
    return _labelled(rows, "text", pl.col("stance"), "invented")


def persian_oblique() -> pl.DataFrame:
    return _labelled(read_tabs(_OWN / "persian_oblique.tsv"), "text", pl.col("stance"), "oblique")


def persian_written() -> pl.DataFrame:
    """Return English tweets as Iranians would write them, and tweets in real people's manner."""
    return _labelled(read_tabs(_OWN / "persian_written.tsv"), "text", pl.col("stance"), "written")


def persian_background(data: Path, count: int) -> pl.DataFrame:
    """Return real Persian tweets on other subjects. They have no label."""
    texts = corpora.persian_stream(data)["text"]
    unrelated = texts.filter(load_keywords(DEFAULT_KEYWORDS).match(fold(texts)).list.len() == 0)
    rows = unrelated.sample(count, seed=0).to_frame()
    return _labelled(rows, "text", pl.lit(UNLABELLED), "background")


def persian_check(data: Path) -> pl.DataFrame:
    """Return the few real Persian texts on vaccines, model-labelled. Never train on them."""
    emotions = pl.read_excel(data / "labelled/shortpersianemo/train_fa.xlsx", has_header=False)
    remote_work = _read(data / "corpora/fa-remote-work/sampled_sentiment_1402.csv.gz")
    sources = {
        # Its rows have no ids, so the row number stands in.
        "shortpersianemo": emotions.select(
            id=(pl.int_range(pl.len()) + 1).cast(pl.String), text=pl.first()
        ),
        "fa-remote-work": remote_work.select(id="_id", text="tweet"),
        "fa-stream-2018": corpora.persian_stream(data),
        "en-vaccine-monthly": corpora.vaccine_monthly(data),
    }
    texts = pl.concat(rows.with_columns(corpus=pl.lit(name)) for name, rows in sources.items())
    rows = read_tabs(_OWN / "persian_check.tsv").join(
        texts, on=["corpus", "id"], maintain_order="left"
    )
    return _labelled(rows, "text", pl.col("stance"), "check")


def without(tweets: pl.DataFrame, held_out: pl.DataFrame) -> pl.DataFrame:
    """Drop the tweets whose text, once folded, is among the held-out ones."""
    return tweets.filter(~fold(tweets["text"]).is_in(fold(held_out["text"]).implode()))


def _graded(data: Path) -> pl.DataFrame:
    labels = read_tabs(_OWN / "english_labels.tsv")
    return labels.join(corpora.english(data), on="id", maintain_order="left")


def _read(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, infer_schema=False)


def read_tabs(path: Path, *, header: bool = True) -> pl.DataFrame:
    return pl.read_csv(path, infer_schema=False, separator="\t", quote_char=None, has_header=header)


def _split(tweets: pl.DataFrame, at: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    return tweets[:at], tweets[at:]


def _labelled(rows: pl.DataFrame, text: str, stance: pl.Expr, source: str) -> pl.DataFrame:
    """Keep one copy of each text, and none of a text whose copies disagree."""
    tweets = rows.select(text=text, stance=stance, source=pl.lit(source))
    return (
        tweets.with_columns(folded=fold(tweets["text"]))
        .filter(pl.col("stance").n_unique().over("folded") == 1, pl.col("folded") != "")
        .unique("folded", keep="first", maintain_order=True)
        .drop("folded")
    )
