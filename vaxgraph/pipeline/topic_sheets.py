"""Intrusion sheets: writing one with its key kept in the study, and reading filled ones."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from vaxgraph.core.errors import (
    InputError,
    NoDataError,
    require_choice,
    require_positive,
    require_seed,
)
from vaxgraph.core.result import Result
from vaxgraph.core.slice import SliceOptions
from vaxgraph.core.vocabulary import INTRUSION_TASKS, INTRUSION_VIEWS
from vaxgraph.ingest import ReadOptions
from vaxgraph.ingest.columns import match_columns
from vaxgraph.ingest.frames import spelled
from vaxgraph.ingest.reader import read_rows
from vaxgraph.nlp.text import fold
from vaxgraph.pipeline.files import fingerprint, replacing
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.inputs import Source
from vaxgraph.pipeline.label_files import given_answers, rater_name
from vaxgraph.pipeline.records import scan, write_part
from vaxgraph.pipeline.sheets import Form, check_new_sheet, write_form
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.pipeline.topic_store import OWN, TopicStore
from vaxgraph.queries.topic_intrusion import scores, topic_questions, word_questions

_LETTERS = "ABCDEF"
_GUIDES = {
    "word": "Five words of each row belong together, and one does not.",
    "topic": "Each row has a tweet, and four topics given by their words. One fits it least.",
}
_HOW = [
    "Write that one's letter in the column `intruder`.",
    "Work alone, and skip no row: where unsure, give your best guess.",
]
_ANSWER_COLUMN = re.compile(r"\W*(intruder|answer)", re.IGNORECASE)
_EVERYONE = "(all)"


def write(
    folder: StudyFolder, path: Path | None, task: str, size: int, seed: int, options: SliceOptions
) -> Result:
    require_choice("task", task, INTRUSION_TASKS)
    require_positive("size", size)
    require_seed(seed)
    path = path or Path(f"{task}-intrusion.xlsx")
    check_new_sheet(path)
    with folder.writing():
        with Pipeline(folder).context() as (context, _):
            ask = word_questions if task == "word" else topic_questions
            questions = ask(context, context.slice(options), size, np.random.default_rng(seed))
            model = context.topics.model
        # A filled sheet finds its key by this, whichever model is current by then.
        code = f"q{fingerprint(model.name, model.manifest.id, questions.rows())[:7]}"
        questions = questions.with_columns(
            question=pl.format("{}-{}", pl.lit(code), pl.row_index() + 1), task=pl.lit(task)
        )
        with replacing(model.folder / OWN / "sheets" / f"{code}.parquet", durable=True) as scratch:
            write_part(questions.drop("text", "lang"), scratch)
        _write_sheet(questions, task, path)
    row = {"model": model.name, "task": task, "file": str(path), "questions": questions.height}
    note = "Give each rater a copy. Then run `vaxgraph topics score FILE...`."
    return Result(pl.DataFrame([row | {"seed": seed}]), (note,))


def _write_sheet(questions: pl.DataFrame, task: str, path: Path) -> None:
    letters = tuple(_LETTERS[: len(questions["options"][0])])
    tweet, width = ({}, 18) if task == "word" else ({"text": 60}, 30)
    widths = {"question": 14, **tweet, **dict.fromkeys(letters, width)}
    options = [pl.col("options").list.get(n).alias(letter) for n, letter in enumerate(letters)]
    form = Form("questions", widths, "intruder", letters)
    write_form(questions.with_columns(options), path, [_GUIDES[task], *_HOW], form)


def score(
    folder: StudyFolder, sources: Sequence[Source], view: str, encoding: str | None
) -> Result:
    require_choice("view", view, INTRUSION_VIEWS)
    if not sources:
        raise InputError("Name at least one filled sheet.")
    folder.settings()
    keys = _keys(TopicStore(folder.topics))
    every = pl.concat(
        rows for n, source in enumerate(sources, 1) for rows in _read(source, n, keys, encoding)
    )
    answers = every.drop_nulls("correct")
    if (twice := answers.filter(pl.struct("rater", "question").is_duplicated())).height:
        raise InputError(
            f"{twice['rater'][0]} answers the question {twice['question'][0]} twice. Give each "
            "rater's sheet once, under a name of its own."
        )
    if view == "topics":
        table = scores(answers, ["model", "task", "topic"])
    else:
        several = answers.filter(pl.col("rater").n_unique().over("model", "task") > 1)
        pooled = several.with_columns(rater=pl.lit(_EVERYONE))
        table = scores(pl.concat([pooled, answers]), ["model", "task", "rater"])
    notes = [
        "`share` is of the intruders found, with its 95% interval, in which each question counts "
        "once. Guessing would find the share `chance`."
    ]
    if blank := every.height - answers.height:
        notes.append(
            f"{blank:,} answers are blank and left out. If those were the hard ones, the share is "
            "too high."
        )
    return Result(table, tuple(notes))


def _keys(store: TopicStore) -> pl.DataFrame:
    keys = [
        scan(path).with_columns(model=pl.lit(name))
        for name in store.names()
        for path in sorted((store.folder / name / OWN / "sheets").glob("q*.parquet"))
    ]
    if not keys:
        raise NoDataError(
            "This study has the key of no intrusion sheet. Write one with `vaxgraph topics sheet`."
        )
    return pl.concat(keys).collect()


def _read(
    source: Source, number: int, keys: pl.DataFrame, encoding: str | None
) -> Iterator[pl.DataFrame]:
    """For each column of answers: who gave them, and whether each is `correct`."""
    path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
    name = str(path or f"frame {number}")
    table = spelled(read_rows(path or source, ReadOptions(encoding=encoding)))  # type: ignore[arg-type]
    found = match_columns(table.columns, {"question": ["question"], "rater": ["rater"]}, {})
    columns = [column for column in table.columns if _ANSWER_COLUMN.match(column)]
    if "question" not in found or not columns:
        raise InputError(
            f"{name}: it needs the columns question and intruder. Keep the sheet's header row."
        )
    if not (filled := [column for column in columns if given_answers(table[column]).count()]):
        raise InputError(f"{name}: it holds no answers. Fill in the column intruder, and save it.")
    for column in filled:
        own = pl.lit(name if len(filled) == 1 else f"{name}: {rater_name(column)}")
        named = "rater" in found and len(filled) == 1
        rows = table.select(
            row=pl.row_index() + 1,
            question=given_answers(table[found["question"]]),
            given=given_answers(table[column]),
            rater=pl.coalesce(given_answers(table[found["rater"]]), own) if named else own,
        )
        # A guide that is longer than the sheet has rows of its own.
        rows = rows.filter(pl.any_horizontal(pl.col("question", "given").is_not_null()))
        yield _marked(rows.join(keys, "question", "left", maintain_order="left"), name)


def _marked(rows: pl.DataFrame, name: str) -> pl.DataFrame:
    if (unknown := rows.filter(pl.col("answer").is_null())).height:
        row, question = unknown.select("row", "question").row(0)
        raise InputError(
            f"{name}: this study has no key for the question {question or '(blank)'} in row "
            f"{row}. Leave the column question as it was written, and name the study that wrote "
            "the sheet with --study."
        )
    correct = []
    for each in rows.with_columns(folded=fold(rows["given"].str.replace(r"\.0$", ""))).to_dicts():
        options = fold(pl.Series(each["options"])).to_list()
        letters = list(_LETTERS[: len(options)].lower())
        numbers = [str(place + 1) for place in range(len(options))]
        ways = [way for way in (letters, options, numbers) if each["folded"] in way]
        if each["given"] is not None and not ways:
            raise InputError(
                f"{name}: row {each['row']} holds {each['given'][:40]!r}. Write one letter from A "
                f"to {letters[-1].upper()}, or leave it blank."
            )
        correct.append(ways[0].index(each["folded"]) == each["answer"] if ways else None)
    return rows.select(
        *("model", "task", "topic", "rater", "question"),
        correct=pl.Series(correct, dtype=pl.Boolean),
        chance=1 / pl.col("options").list.len(),
    )
