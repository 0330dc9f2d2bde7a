"""Turn drafts into batches: the one place where every format's values get their final form."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.core.shapes import POSTS, PROFILES, REJECTED
from vaxgraph.ingest import limits, values
from vaxgraph.ingest.ids import IdCleaner, linked_handle, linked_id, made_ids, snowflake_times
from vaxgraph.ingest.model import Batch, Draft, ReadOptions
from vaxgraph.ingest.relations import add_mentions, complete_from_originals, mark_retweets_and_cuts
from vaxgraph.ingest.times import Clock, join_times

_POST_IDS = ("conversation_id", "reply_to_id", "retweet_of_id", "quote_of_id")
_USER_IDS = ("author_id", "reply_to_user_id", "retweet_of_user_id", "quote_of_user_id")
_COUNTS = ("replies", "retweets", "likes", "user_tweets", "user_likes", "followers", "following")
_ALWAYS = ("id", "author_id", "handle", "created_at", "text", "problem")
_CLEANERS: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "handle reply_to_handle retweet_of_handle quote_of_handle": values.handle,
    "truncated is_retweet private verified": values.flag,
    "name bio location website": values.stripped,
    "hashtags urls": lambda lists: pl.when(lists.list.first().is_not_null()).then(
        lists.list.drop_nulls()
    ),
    "client": lambda link: link.str.replace_all("<[^>]*>", "").replace("", None),
    "lang": values.language_codes,
}
_BY_VALUE = {
    name: clean(pl.col(name)) for names, clean in _CLEANERS.items() for name in names.split()
}
_PROFILE = {
    **{name: name for name in ("name", "bio", "location", "joined_at", "followers", "following")},
    **{name: name for name in ("private", "verified", "attributes")},
    **{"url": "website", "tweets": "user_tweets", "likes": "user_likes"},
}
_NO_POSTS, _NO_PROFILES, _NO_REJECTED = (s.to_frame() for s in (POSTS, PROFILES, REJECTED))
_NULL_POST, _NULL_PROFILE = (f.clear(1).to_dict() for f in (_NO_POSTS, _NO_PROFILES))


def _shaped(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    given = {column.name: column for column in frame}
    nulls = _NULL_POST if schema is POSTS else _NULL_PROFILE
    return pl.DataFrame(
        [
            given[name].cast(null.dtype) if name in given else null.new_from_index(0, frame.height)
            for name, null in nulls.items()
        ]
    )


@dataclass(frozen=True)
class Finished:
    batch: Batch
    # What the user should be told: counts by the sentence that they fill, and sentences by topic.
    counted: Counter[str]
    said: dict[str, str]


class Finisher:
    """Finishes the drafts of one file."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        self._counted: Counter[str] = Counter()
        self._said: dict[str, str] = {}
        self._ids = IdCleaner()
        self._clock = Clock(options, self._counted)
        stem = PurePosixPath(name).name.split(".")[0]
        self._handle = stem if options.handle_from_filename else None

    def finish(self, draft: Draft) -> Finished:
        self._counted.clear()
        self._said.update((note, note) for note in draft.notes)
        rejected = list(draft.origin.broken)
        posts, profiles = _NO_POSTS, []
        if draft.posts is not None and draft.posts.height:
            frame = self._sift(self._posts(draft, draft.posts), draft, rejected)
            profiles.append(_profiles(frame.rename({"created_at": "seen_at"}), bare=False))
            posts = _shaped(frame.rename({"handle": "author_handle"}), POSTS)
        if draft.users is not None and draft.users.height:
            frame = self._sift(self._users(draft, draft.users), draft, rejected)
            profiles.append(_profiles(frame, bare=True))
        table = [
            (line, reason, raw[: limits.RAW_CHARACTERS].encode(errors="replace").decode())
            for line, reason, raw in sorted(rejected)
        ]
        batch = Batch(
            draft.format,
            posts,
            pl.concat(profiles) if profiles else _NO_PROFILES,
            pl.DataFrame(table, REJECTED, orient="row") if table else _NO_REJECTED,
            draft.origin.other,
        )
        return Finished(batch, +self._counted, self._said)

    def _sift(
        self, frame: pl.DataFrame, draft: Draft, rejected: list[tuple[int, str, str]]
    ) -> pl.DataFrame:
        if frame["problem"].null_count() == frame.height:
            return frame
        # A faulty copy inside another post is no record of the file, so it is only left out.
        bad = frame.filter(pl.col("problem").is_not_null(), ~pl.col("referenced"))
        places = draft.origin.locate(bad["row"].to_list()) if bad.height else []
        rejected += [(at, why, raw) for (at, raw), why in zip(places, bad["problem"], strict=True)]
        return frame.filter(pl.col("problem").is_null())

    def _clean(self, draft: Draft, frame: pl.DataFrame) -> pl.DataFrame:
        """Clean the fields that need no other field, and add those that later steps rely on."""
        given = [column for column in frame if column.null_count() < frame.height]
        id_names = [c.name for c in given if c.name in _POST_IDS or c.name in _USER_IDS]
        plain = frame.select(values.is_plain(pl.col(id_names))).to_dicts()[0] if id_names else {}
        cleaned: dict[str, pl.Series | pl.Expr] = {
            "referenced": pl.lit(False),
            "platform": pl.lit(draft.platform),
            **dict.fromkeys(_ALWAYS, pl.lit(None, pl.String)),
        }
        for column in given:
            name, value = column.name, pl.col(column.name)
            cleaned[name] = value
            if name in plain and (not plain[name] or self._ids.suspects(name)):
                ids, rounded = self._ids.clean(column)
                kind = "user" if name in _USER_IDS else "reply, thread, retweet or quote"
                self._counted[f"{{:,}} rounded {kind} ids were treated as missing"] += rounded
                # Some collectors write 0 for "not a reply".
                cleaned[name] = ids if name == "author_id" else ids.set(ids == "0", None)
            elif name in _BY_VALUE:
                cleaned[name] = _BY_VALUE[name]
            elif name in _COUNTS:
                cleaned[name] = values.counts(column)
            elif name == "joined_at":
                cleaned[name] = join_times(column, self._clock.order)
            elif name == "stance":
                cleaned[name] = values.stances(column, draft.label(name))
        return frame.select(**cleaned)

    def _users(self, draft: Draft, users: pl.DataFrame) -> pl.DataFrame:
        users = self._clean(draft, users)
        nobody = pl.col("author_id").is_null() & pl.col("handle").is_null()
        reason = f"{draft.label('handle')} and {draft.label('author_id')} are both missing"
        return _prefixed(users, ["author_id"]).with_columns(
            problem=pl.when(nobody).then(pl.lit(reason))
        )

    def _posts(self, draft: Draft, posts: pl.DataFrame) -> pl.DataFrame:
        posts = self._identify(draft, self._clean(draft, posts))
        carried = snowflake_times(posts["dated_id"])
        times = self._clock.resolve(draft, posts, carried)
        no_text = pl.when(pl.col("text").is_null()).then(
            pl.lit(f"{draft.label('text')} is missing")
        )
        posts = posts.with_columns(
            times["created_at"],
            problem=pl.coalesce("problem", no_text, times["problem"]),
            text=values.unescape(pl.col("text")) if draft.escaped else pl.col("text"),
        )
        posts = mark_retweets_and_cuts(add_mentions(posts))
        posts = _prefixed(self._fill_ids(draft, posts), ("id", *_POST_IDS, *_USER_IDS))
        return complete_from_originals(posts)

    def _identify(self, draft: Draft, posts: pl.DataFrame) -> pl.DataFrame:
        """Settle the id and the author, from a link or the file's name where they are lacking."""
        given = posts["id"]
        ids, rounded = self._ids.clean(given, posts["created_at"])
        handles = posts["handle"]
        if "link" in posts.columns and (ids.has_nulls() or draft.numbered or handles.has_nulls()):
            link, lost = pl.col("link"), ids.null_count()
            linked, own = posts.select(id=linked_id(link), handle=linked_handle(link))
            usable = ids.set(ids.str.len_bytes() < 8, None) if draft.numbered else ids
            ids = usable.fill_null(linked).fill_null(ids)
            recovered = min(rounded, lost - ids.null_count())
            self._counted["{:,} rounded post ids were recovered from their links"] += recovered
            rounded -= recovered
            # A link may also be one that the post shares, which says nothing of its author.
            handles = handles.fill_null(own.set(linked.ne_missing(ids), None))
        self._counted["{:,} rounded post ids were replaced by ids made from the post"] += rounded
        if self._handle and handles.has_nulls():
            if not pl.Series([self._handle]).str.contains(r"^@?[\w-]+$").item():
                raise InputError("its name is no handle. Leave out --handle-from-filename.")
            handle = pl.when(~pl.col("referenced")).then(pl.lit(self._handle.lstrip("@").lower()))
            handles = handles.fill_null(posts.select(handle).to_series())
        if "handle" in draft.labels and handles.has_nulls() and "handle" not in self._said:
            lacking = posts.filter(handles.is_null(), pl.col("problem").is_null())["row"]
            if len(lacking):
                line = draft.origin.locate([lacking[0]])[0][0]
                label = draft.label("handle")
                self._said["handle"] = (
                    f"posts without {label} were kept; the first is on line {line}"
                )
        twitter = pl.col("platform") == "twitter"
        posts = posts.with_columns(id=ids, handle=handles).with_columns(
            # An id with its last digits zeroed is no key, but it still tells the time.
            dated_id=pl.when(twitter).then(pl.coalesce("id", given))
        )
        if "name" in posts.columns and handles.has_nulls():
            # The day of joining tells namesakes apart.
            joined = [pl.col("joined_at").dt.date()] if "joined_at" in posts.columns else []
            name = pl.concat_str("name", *joined, separator="|", ignore_nulls=True)
            named = pl.when(pl.col("handle").is_null(), pl.col("name").is_not_null())
            posts = posts.with_columns(pl.col("author_id").fill_null(named.then("name:" + name)))
        return posts

    def _fill_ids(self, draft: Draft, posts: pl.DataFrame) -> pl.DataFrame:
        ids, author = posts["id"], pl.coalesce("handle", "author_id")
        second, text = pl.col("created_at").dt.epoch("s"), pl.col("text")
        if draft.numbered and (short := (ids.str.len_bytes() < 8).fill_null(False)).any():
            # Another file may use the same short id for another post. A cut text starts alike.
            start = pl.when(author.is_null()).then(text).otherwise(text.str.head(8))
            parts = posts.filter(short).select("id", second, start, author=author)
            ids = ids.clone().scatter(short.arg_true(), made_ids(parts) + ":" + parts["id"])
        if (lacking := ids.is_null()).any():
            parts = posts.filter(lacking).select("id", author, second, text)
            ids = ids.clone().scatter(lacking.arg_true(), made_ids(parts))
        return posts.with_columns(ids)


def _prefixed(frame: pl.DataFrame, names: Iterable[str]) -> pl.DataFrame:
    if (frame["platform"] == "twitter").all():
        return frame
    prefix = pl.col("platform") + ":"
    return frame.with_columns(
        pl.when((pl.col("platform") == "twitter") | pl.col(name).str.starts_with(prefix))
        .then(pl.col(name))
        .otherwise(prefix + pl.col(name))
        for name in names
        if name in frame.columns
    )


def _profiles(frame: pl.DataFrame, bare: bool) -> pl.DataFrame:
    """Pick out the profiles. Those with only an id and a handle are kept if `bare`."""
    held = {ours: name for ours, name in _PROFILE.items() if name in frame.columns}
    if not held and not bare:
        return _NO_PROFILES
    seen = ["seen_at"] if "seen_at" in frame.columns else []
    profiles = frame.select("handle", "platform", *seen, id="author_id", **held)
    if not bare:
        profiles = profiles.filter(
            pl.any_horizontal(pl.col(*held).is_not_null()),
            pl.any_horizontal(pl.col("id", "handle").is_not_null()),
        )
    return _shaped(profiles, PROFILES)
