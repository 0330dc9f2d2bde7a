"""Decide which ids can be keys, and make stable ones where none can."""

from hashlib import blake2b

import polars as pl

from vaxgraph.ingest.values import exact_ids

_STATUS_LINK = r"(?:twitter|[/.]x)\.com/(?:#!/)?(i/web|[A-Za-z0-9_]+)/status(?:es)?/([0-9]+)"
_TWITTER_EPOCH_MS = 1288834974657
# A spreadsheet keeps 15 digits and JavaScript 17. Beside each pattern: how many ids must show it.
_ZEROED = ((r"^\d{15}(?:000|0000)$", 2), (r"^\d{17}00$", 4))


def snowflake_times(ids: pl.Series) -> pl.Series:
    """Return the UTC second that each Twitter id carries, as a time without a zone."""
    number = pl.first().cast(pl.Int64, strict=False)
    # A float of fifteen digits is no key, but it still holds the second.
    rounded = pl.when(number.is_null(), pl.first().str.len_bytes() >= 19).then(pl.first())
    number = number.fill_null(rounded.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False))
    milliseconds = pl.when(number > 10**14).then(number // 2**22 + _TWITTER_EPOCH_MS)
    return ids.to_frame().select((milliseconds // 1000 * 10**6).cast(pl.Datetime("us"))).to_series()


def linked_id(link: pl.Expr) -> pl.Expr:
    return link.str.extract(_STATUS_LINK, 2)


def linked_handle(link: pl.Expr) -> pl.Expr:
    found = link.str.extract(_STATUS_LINK, 1).str.to_lowercase()
    # These stand in a link whose maker did not know the handle.
    return pl.when(~found.is_in(["i", "i/web", "twitter", "user", "anyuser", "_"])).then(found)


class IdCleaner:
    """Cleans the id columns of one file, and remembers which of them had digits zeroed."""

    def __init__(self) -> None:
        self._zeroed: dict[str, str] = {}

    def suspects(self, name: str) -> bool:
        return name in self._zeroed

    def clean(self, values: pl.Series, beside: pl.Series | None = None) -> tuple[pl.Series, int]:
        """Return the usable ids and the number of rounded ones.

        One id that ends in zeros may be real, so they count as rounded only where most do.
        Equal ids count apart where `beside` shows that they belong to different posts.
        """
        ids, rounded = exact_ids(values)
        if values.name not in self._zeroed and ids.str.ends_with("00").any():
            long = pl.DataFrame({"id": ids} | ({} if beside is None else {"beside": beside}))
            long = long.filter(ids.str.len_bytes() >= 18)
            if long["id"].str.ends_with("00").sum() * 4 > long.height:
                distinct = long.unique()["id"]
                for pattern, least in _ZEROED:
                    count = distinct.str.contains(pattern).sum()
                    if count >= least and count * 2 > len(distinct):
                        self._zeroed[values.name] = rf"{pattern}|^\d{{15}}00?$"
        if pattern := self._zeroed.get(values.name, ""):
            zeroed = ids.str.contains(pattern).fill_null(False)
            return ids.set(zeroed, None), rounded + int(zeroed.sum())
        return ids, rounded


def made_ids(parts: pl.DataFrame) -> pl.Series:
    """Hash each row with hashlib, whose results never change between releases."""
    joined = parts.select(
        pl.concat_str(pl.all().cast(pl.String).fill_null(""), separator="\x1f")
        .str.replace_all("\r", "", literal=True)
        .str.strip_chars_end()
        .cast(pl.Binary)
    ).to_series()
    digests = [blake2b(row, digest_size=12).hexdigest() for row in joined.to_list()]
    return "row:" + pl.Series(digests, dtype=pl.String)
