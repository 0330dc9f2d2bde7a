"""Storing raters' labels, and removing them."""

import re
from collections.abc import Sequence

import polars as pl

from vaxgraph.core.errors import InputError, NoDataError, require_choice
from vaxgraph.core.result import Result
from vaxgraph.ingest.values import exact_ids
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.inputs import Source
from vaxgraph.pipeline.label_files import LabelFile, rater_name, read_labels
from vaxgraph.pipeline.label_store import FILE_RATER, MODEL, PEOPLE, STORED_ID, LabelStore, majority
from vaxgraph.pipeline.sheets import ID_GUARD
from vaxgraph.pipeline.stages import Pipeline, keep_neo4j_current

# What is left of a text when a spreadsheet has changed its spacing or guarded a formula.
_WORDING = pl.col("text").str.replace_all(r"_x[0-9A-F]{4}_|[\W_]", "").replace("", None)
_KEY = ["rater", "id"]
_FILE = ["rater", "origin"]


def import_labels(
    folder: StudyFolder,
    sources: Sequence[Source],
    rater: str | None,
    columns: Sequence[str],
    encoding: str | None,
) -> Result:
    """Nothing is stored unless every file can be read."""
    if not sources:
        raise InputError("Name at least one file or frame of labels.")
    with folder.writing():
        files = [
            read_labels(source, rater and rater.strip(), columns, encoding) for source in sources
        ]
        pipeline = Pipeline(folder)
        store, notes = pipeline.labels, [note for file in files for note in file.notes]
        tweets = pipeline.update("relevance").tweets("relevance")
        tweets = tweets.select(STORED_ID, "text", "relevant", shown="id")
        before = store.labels(PEOPLE)
        parts: list[pl.DataFrame] = []
        for file in files:
            _check_names(file, [before, *parts])
            rows, unknown = _matched(file, tweets, store)
            parts.append(rows)
            if unknown:
                notes.append(
                    f"{file.name}: left out {unknown:,} labels of tweets not in the study."
                )
        new = pl.concat(parts)
        after = _replaced(before, new)
        store.save(PEOPLE, after)
        if ties := after["id"].n_unique() - majority(after).height:
            notes.append(f"Raters tie on {ties:,} tweets, which get no label from them.")
        idle = tweets.filter(~pl.col("relevant")).join(
            new.lazy().drop_nulls("stance"), "id", "semi"
        )
        if count := idle.select(pl.len()).collect().item():
            notes.append(f"{count:,} labelled tweets are not relevant, so no analysis counts them.")
        keep_neo4j_current(folder, "The labels are stored.")
    return Result(_changes(before, after, new["rater"]), tuple(notes))


def remove_labels(folder: StudyFolder, rater: str) -> Result:
    with folder.writing():
        store = LabelStore(folder.labels)
        known = {by: store.labels(by) for by in (PEOPLE, MODEL)}
        raters = pl.concat(known.values())["rater"].unique().sort().to_list()
        if not raters:
            raise NoDataError("This study has no imported labels, so there are none to remove.")
        rater = rater if rater in raters else rater_name(rater)
        require_choice("rater", rater, raters)
        by = PEOPLE if rater in known[PEOPLE]["rater"] else MODEL
        kept = known[by].filter(pl.col("rater") != rater)
        store.save(by, kept)
        keep_neo4j_current(folder, "The labels are removed.")
    row = {"rater": rater, "by": by, "removed": known[by].height - kept.height}
    return Result(pl.DataFrame([row]))


def _check_names(file: LabelFile, earlier: list[pl.DataFrame]) -> None:
    if FILE_RATER in file.rows["rater"]:
        raise InputError(f"{file.name}: {FILE_RATER} is a name of our own. Give another --rater.")
    if file.assumed is None:
        return
    # Two raters may send back a sheet under one name, and one rater both ali and ali-v2.
    names = [file.assumed[: end.start()] for end in re.finditer(r"[\W_]|(?<=\D)\d|$", file.assumed)]
    alike = pl.concat(earlier).filter(pl.col("rater").is_in(names))
    if alike.height and alike.filter(rater=file.assumed, origin=file.origin).is_empty():
        rater, origin = alike.select("rater", "origin").row(0)
        raise InputError(
            f"{file.name}: the rater {rater} has labels from {origin or 'a frame'}. Say who "
            "filled in this file, with --rater NAME."
        )


def _matched(file: LabelFile, tweets: pl.LazyFrame, store: LabelStore) -> tuple[pl.DataFrame, int]:
    """The file's rows under the record's ids, and how many labels are of unknown tweets."""
    written = file.rows["id"].str.strip_chars()
    exact, _ = exact_ids(written)
    spellings = pl.DataFrame({"a": written.str.strip_prefix(ID_GUARD), "b": written, "c": exact})
    wanted = pl.concat(spellings.iter_columns()).implode()
    listed = tweets.filter(pl.col("id").is_in(wanted) | pl.col("shown").is_in(wanted)).collect()
    old, new = listed["shown"].append(listed["id"]), listed["id"].append(listed["id"])
    ids = pl.DataFrame({"old": old, "new": new}).unique("old", keep="last")
    found = pl.all().replace_strict(ids["old"], ids["new"], default=None, return_dtype=pl.String)
    rows = file.rows.with_columns(
        id=spellings.select(pl.coalesce(found)).to_series().cast(pl.String),
        wording=_WORDING,
        damaged=exact.is_null() | exact.str.contains(r"^\d{14,}00$"),
    )
    _check_texts(file, rows, listed)
    rows = _by_text(file, rows, tweets, store)
    labelled = rows.drop_nulls("stance")
    if not labelled["id"].count():
        raise InputError(f"{file.name}: none of its tweets is in this study. Check --study.")
    kept = rows.drop_nulls("id").select("id", "rater", "stance", origin=pl.lit(file.origin))
    return kept, labelled["id"].null_count()


def _check_texts(file: LabelFile, rows: pl.DataFrame, listed: pl.DataFrame) -> None:
    """A text may be edited or translated, but it must not be another row's."""
    own = listed.select("id", own=_WORDING)
    moved = rows.join(own, "id").filter(
        pl.col("wording") != pl.col("own"), pl.col("wording").is_in(own["own"].implode())
    )
    if moved.height:
        raise InputError(
            f"{file.name}: row {moved['row'].min()!r} has the text of another id, as when one "
            "column is sorted alone. Delete the id column to match the labels by text."
        )


def _by_text(
    file: LabelFile, rows: pl.DataFrame, tweets: pl.LazyFrame, store: LabelStore
) -> pl.DataFrame:
    """Find by its text a tweet whose id is missing or rounded, first among those drawn."""
    lost = pl.col("id").is_null() & pl.col("damaged")
    if rows.filter(lost).drop_nulls("stance").is_empty():
        return rows
    drawn = pl.col("id").is_in(store.drawn().filter("on_sheet")["id"].implode())
    same = (
        tweets.filter("relevant")
        .select(wording=_WORDING, same="id", drawn=drawn)
        .join(rows.lazy(), "wording", "semi")
        .filter(pl.col("drawn") == pl.col("drawn").any().over("wording"))
        # Copies of one text on a sheet have one stance. Copies that nobody drew were not seen.
        .filter(pl.col("drawn") | (pl.len().over("wording") == 1))
        .collect()
    )
    mended = rows.filter(lost).join(same, "wording", "left")
    if row := mended.filter(pl.col("same").is_null()).drop_nulls("stance")["row"].min():
        raise InputError(
            f"{file.name}: row {row!r} has no whole id, and its text names no single tweet. "
            "Restore the id, as text, or remove the row."
        )
    return pl.concat([rows.filter(~lost), mended.with_columns(id="same").select(rows.columns)])


def _replaced(before: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """New labels replace a rater's earlier ones on the same tweets.

    A new version of a file also removes the labels of that file which it leaves blank and, at the
    same path, those which it no longer has.
    """
    labelled = new.drop_nulls("stance").unique([*_KEY, "stance"], keep="last")
    if (twice := labelled.filter(pl.len().over(_KEY) > 1).sort(_KEY)).height:
        rater, tweet, origin = twice.select("rater", "id", "origin").row(0)
        raise InputError(
            f"{origin or 'the frame'}: the rater {rater} gives tweet {tweet} two stances. "
            "Keep one or, if these are different raters, give each a name."
        )
    versions = _versions(before, new.drop_nulls("stance"))
    listed = new.join(versions, _FILE).select(*_KEY, origin="earlier")
    in_place = versions.filter(pl.col("origin") == pl.col("earlier"), pl.col("origin") != "")
    kept = (
        before.join(labelled, _KEY, "anti")
        .join(listed, [*_KEY, "origin"], "anti")
        .join(in_place, _FILE, "anti")
    )
    # Another sheet has taken this path, and its later versions must not drop what stood there.
    taken = new.filter(pl.col("origin") != "")
    moved = kept.join(taken, _FILE, "semi").with_columns(origin="an earlier " + pl.col("origin"))
    return pl.concat([kept.join(taken, _FILE, "anti"), moved, labelled])


def _versions(before: pl.DataFrame, labelled: pl.DataFrame) -> pl.DataFrame:
    """Each rater's new `origin` and `earlier` one that share over half of the smaller's tweets.

    The sheets of two samples share a few by chance.
    """
    old, new = (
        rows.unique([*_KEY, "origin"]).select(*_KEY, "origin", size=pl.len().over(_FILE))
        for rows in (before, labelled)
    )
    return (
        new.join(old.rename({"origin": "earlier"}), _KEY)
        .filter(2 * pl.len().over(*_FILE, "earlier") > pl.min_horizontal("size", "size_right"))
        .select(*_FILE, "earlier")
        .unique()
    )


def _changes(before: pl.DataFrame, after: pl.DataFrame, raters: pl.Series) -> pl.DataFrame:
    now, then = pl.col("stance"), pl.col("stance_right")
    return (
        after.join(before, _KEY, "full", coalesce=True)
        .filter(pl.col("rater").is_in(raters.implode()))
        .group_by("rater")
        .agg(
            added=then.is_null().sum(),
            changed=(now != then).sum(),
            removed=now.is_null().sum(),
            labels=now.count(),
        )
        .sort("rater")
    )
