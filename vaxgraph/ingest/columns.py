"""Work out what the columns of a flat table mean, or say how the user can tell us."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from vaxgraph.core.errors import InputError, UnknownFormatError
from vaxgraph.ingest import names
from vaxgraph.ingest.dates import Spelled
from vaxgraph.ingest.formats.layouts import TABLE, Layout, find_layout
from vaxgraph.ingest.ids import linked_id, snowflake_times
from vaxgraph.ingest.model import ReadOptions

_SAMPLE = 200
_LABELS = {"stance", "label", "annotation", "sentiment"}
_AUTHORS = {"author", "author_id", "handle", "name"}
_REFERENCES = {"conversation_id", "reply_to", "reply_to_id", "retweet_of_id", "quote_of_id"}


@dataclass(frozen=True)
class Plan:
    # None for a table of users.
    layout: Layout | None
    # Our field -> the table's column.
    found: dict[str, str]
    notes: tuple[str, ...]

    @property
    def numbered(self) -> bool:
        """Whether short ids may be row numbers, as they can only in an unknown format."""
        return self.layout is TABLE


def plan_table(frame: pl.DataFrame, options: ReadOptions) -> Plan:
    keys, mapped = set(map(names.key, frame.columns)), options.columns
    layout = find_layout(keys)
    # One load may mix layouts, so a column that is meant for another file is passed over.
    lacking = {field: name for field, name in mapped.items() if names.key(name) not in keys}
    mapped = {field: name for field, name in mapped.items() if field not in lacking}
    known = names.keyed(layout.names)
    known |= {field: keys for field, keys in names.POST_KEYS.items() if field not in known}
    found = match_columns(frame.columns, known, mapped)
    _reconsider(found, frame, mapped)
    notes = tuple(
        f"--column {field}={name} names none of its columns, and was passed over"
        for field, name in lacking.items()
    )
    if "stance" in found and "stance" not in mapped and {"panti", "pneutral", "ppro"} <= keys:
        del found["stance"]
        notes += ("its stance column is a model's output, so it is not taken for your own labels",)
    if not {"text", "title"} & set(found):
        return Plan(None, _plan_users(frame, found, mapped), ())
    authors = _AUTHORS & set(found)
    served = set(found) | (_AUTHORS if authors else set())
    if layout is TABLE and (unserved := sorted(lacking.keys() - served)):
        raise _no_column(unserved[0], lacking[unserved[0]], frame.columns)
    spare = [column for column in frame if column.name not in found.values()]
    if "created_at" not in found and (
        any(map(_is_dates, spare)) or not _ids_tell_time(frame, found)
    ):
        advice = column_advice(frame, found, ("created_at", "author"))
        raise InputError(f"we cannot tell which column holds the time. {advice}")
    linked = "link" in found and _share(frame[found["link"]], "/status/")
    if not (authors or linked or options.handle_from_filename):
        hint = f". {column_advice(frame, found, ['author'])}" if spare else ""
        notes += (f"no column names the author, so the posts give no network{hint}",)
    return Plan(layout, found, notes)


def _plan_users(
    frame: pl.DataFrame, as_posts: dict[str, str], mapped: dict[str, str]
) -> dict[str, str]:
    mapped = {"author_id" if field == "id" else field: name for field, name in mapped.items()}
    found = match_columns(frame.columns, names.USER_KEYS, mapped)
    spare = [column for column in frame if column.name not in found.values()]
    profile = {"bio", "followers", "following"} & set(found)
    named = {"handle", "author"} & set(found)
    keyed = named or ("author_id" in found and (profile or spare))
    dated = "created_at" in as_posts or any(map(_is_dates, spare))
    of_posts = (
        _REFERENCES & set(as_posts)
        or names.key(as_posts.get("id", "")) in ("tweetid", "statusid", "postid")
        or (not named and "id" in as_posts and _LABELS & {names.key(c.name) for c in spare})
        or (dated and not profile and (not named or "created_at" in as_posts))
        or (
            (dated or _ids_tell_time(frame, as_posts))
            and not profile
            and any(map(_is_prose, spare))
        )
    )
    if keyed and not of_posts:
        return found
    advice = column_advice(frame, as_posts, ("text", "created_at", "author"))
    raise UnknownFormatError(f"we cannot tell which column holds the text. {advice}")


def match_columns(
    columns: Sequence[str], known: Mapping[str, Sequence[str]], mapped: Mapping[str, str]
) -> dict[str, str]:
    """Return field -> column. The user's choices come first, and no column serves twice."""
    # Of names that differ only in punctuation, such as _id and id, the plainest wins.
    free = {names.key(column): column for column in sorted(columns, key=len)[::-1]}
    found = {}
    for field, wanted in mapped.items():
        column = wanted if wanted in columns else free.get(names.key(wanted))
        if column is None:
            raise _no_column(field, wanted, columns)
        found[field] = column
    free = {key: column for key, column in free.items() if column not in found.values()}
    # Whoever names the author's column overrules the ones that we would take.
    overruled = {"handle"} if "author" in mapped else set()
    for field, keys in known.items():
        key = next((key for key in keys if key in free), None)
        if key and field not in found and field not in overruled:
            found[field] = free.pop(key)
    return found


def _no_column(field: str, name: str, columns: Sequence[str]) -> InputError:
    return InputError(f"--column {field}={name} names no column. It has: {_listed(columns)}.")


def _listed(columns: Sequence[str]) -> str:
    return ", ".join(repr(name[:40])[1:-1] for name in columns[:60]) + ", ..." * (len(columns) > 60)


def _share(column: pl.Series, pattern: str) -> float:
    matches = column.head(_SAMPLE).drop_nulls().str.contains(pattern)
    return int(matches.sum()) / max(len(matches), 1)


def _is_prose(column: pl.Series) -> bool:
    return _share(column, r"\pL\S*\s+\S*\pL\S*\s+\S*\pL") > 0.5 and not _is_dates(column)


def _is_dates(column: pl.Series) -> bool:
    if _share(column, r"^.{0,20}[0-9][-/.: ].{3,50}$") <= 0.5:
        return False
    sample = column.head(_SAMPLE).drop_nulls()
    read = max(Spelled(sample).read(order)["wall"].count() for order in ("dmy", "mdy"))
    return read * 2 > len(sample)


def column_advice(frame: pl.DataFrame, found: Mapping[str, str], wanted: Sequence[str]) -> str:
    """Show the columns, and a `--column` line with our best guess for each field wanted."""
    spare = [column for column in frame if column.name not in found.values()][:60]
    tests: dict[str, Callable[[pl.Series], bool]] = {
        "text": _is_prose,
        "created_at": _is_dates,
        "author": lambda column: _share(column, r"^@?[A-Za-z_][\w.]{0,30}$") > 0.8,
    }
    line = []
    for field in wanted:
        if field not in found and not (field == "author" and {"handle", "author_id"} & set(found)):
            guess = next((column.name for column in spare if tests[field](column)), "COLUMN")
            spare = [column for column in spare if column.name != guess]
            line.append(f"--column {shlex.quote(f'{field}={guess}')}")
    return f"Its columns are: {_listed(frame.columns)}. Say which is which: {' '.join(line)}"


def _reconsider(found: dict[str, str], frame: pl.DataFrame, mapped: Mapping[str, str]) -> None:
    """Correct the fields whose column name has two meanings."""
    if "time" in mapped and _share(frame[found["time"]], r"^(?:1899-12-31 )?\d\d?:\d\d") < 0.5:
        found["created_at"] = found.pop("time")
    guessed = {field: names.key(name) for field, name in found.items() if field not in mapped}
    # In a table of users, "tweets" is a count and "comment" the researcher's remark.
    if (guessed.get("text") == "tweets" and not _share(frame[found["text"]], r"\pL")) or (
        guessed.get("text") == "comment" and "created_at" not in found
    ):
        del found["text"]
    if guessed.get("is_retweet") == "retweet" and _share(frame[found["is_retweet"]], r"[2-9]|^1\d"):
        found.setdefault("retweets", found.pop("is_retweet"))


def _ids_tell_time(frame: pl.DataFrame, found: Mapping[str, str]) -> bool:
    sample = frame.head(_SAMPLE)
    ids = [sample[found["id"]].str.strip_chars_start("x'")] if "id" in found else []
    ids += (
        [sample.select(linked_id(pl.lit(sample[found["link"]]))).to_series()]
        if "link" in found
        else []
    )
    return any(snowflake_times(column).count() or not frame.height for column in ids)
