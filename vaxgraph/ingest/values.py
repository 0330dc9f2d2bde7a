"""Turn columns of text into ids, handles, flags, counts, languages and stances.

Each function first tries the usual case, in which nothing needs mending.
"""

import numpy as np
import polars as pl

from vaxgraph.core.errors import InputError

MISSING = ["", "None", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "<NA>", "NaT"]
EASTERN_DIGITS = dict(zip("۰۱۲۳۴۵۶۷۸۹٠١٢٣٤٥٦٧٨٩", "0123456789" * 2, strict=True))
_NOBODY = [*MISSING, "[deleted]", "[removed]", "-1", "-"]
_EXPONENT = r"^\d(?:[.,]\d+)?[eE]\+?\d+$"

# Withdrawn codes that Twitter still writes, three-letter codes, and names.
_LANGUAGES = {
    **{"in": "id", "iw": "he", "ji": "yi", "ckb": "ku", "fil": "tl"},
    **dict.fromkeys(("eng", "english"), "en"),
    **dict.fromkeys(("fas", "per", "pes", "persian", "farsi", "فارسی"), "fa"),
    **dict.fromkeys(("ara", "arabic"), "ar"),
    **dict.fromkeys(("spa", "spanish"), "es"),
    **dict.fromkeys(("fra", "fre", "french"), "fr"),
    **dict.fromkeys(("deu", "ger", "german"), "de"),
    **dict.fromkeys(("por", "portuguese"), "pt"),
    **dict.fromkeys(("ind", "indonesian"), "id"),
    "na": "",
}
_STANCES = {
    spelling: stance
    for stance, spellings in {
        "anti": "anti -1 -1.0 against negative con oppose antivax antivaccine antivaxx مخالف",
        "neutral": "neutral 0 0.0 neither خنثی",
        "pro": "pro 1 +1 1.0 favor favour infavor infavour for positive support provax "
        "provaccine موافق",
    }.items()
    for spelling in spellings.split()
}


def stripped(value: pl.Expr, blanks: list[str] = MISSING) -> pl.Expr:
    """Strip spaces, and make null of what stands for a missing value."""
    value = value.str.strip_chars()
    return pl.when(~value.is_in(blanks)).then(value)


def blank_to_null(values: pl.Series, blanks: list[str] = MISSING) -> pl.Series:
    return values.to_frame().select(stripped(pl.first(), blanks)).to_series()


def exact_ids(values: pl.Series) -> tuple[pl.Series, int]:
    """Return ids as text, and how many were dropped because a float had rounded them."""
    if values.str.contains(r"^[0-9]+$").all():
        return values, 0
    # R and spreadsheet users guard long numbers as x123, '123 or ="123".
    guarded = blank_to_null(values, [*_NOBODY, "-1.0"]).str.replace(
        r"""^(?:x|'|="|")(\d+)["']?$""", "$1"
    )
    value = pl.first()
    number = value.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    is_float = value.str.contains(rf"{_EXPONENT}|^\d+[.,]0?0?$")
    grouped = value.str.contains(r"^\d{1,3}(?:[,.\s]\d{3})+$")
    digits = value.str.replace(r"[eE].*", "").str.count_matches(r"\d")
    # Spreadsheets shorten a number from twelve digits on; R writes 100000 as 1e+05.
    exact = (number < 1e11) | ((number < 2**53) & (number < 10.0**digits))
    whole = number.cast(pl.Int64, strict=False).cast(pl.String)
    # Digits that no float can hold never passed through one, whatever follows them.
    written = value.str.extract(r"^([0-9]{16,19})\.0+$")
    intact = (written != whole) & ~written.str.ends_with("00")
    whole, exact = pl.when(intact).then(written).otherwise(whole), exact | intact
    found = guarded.to_frame().select(
        id=pl.when(~is_float)
        .then(pl.when(grouped).then(value.str.replace_all(r"\D", "")).otherwise(value))
        .when(exact)
        .then(whole),
        rounded=is_float & ~exact.fill_null(False),
    )
    return found["id"], int(found["rounded"].sum())


def handle(value: pl.Expr) -> pl.Expr:
    """Lower-case a handle, and take it out of `@name` or a link to the account."""
    value = value.str.strip_chars()
    link = r"^(?:https?://)?(?:www\.|mobile\.)?(?:twitter|x)\.com/|/?(?:\?.*)?$"
    bare = pl.when(value.str.contains("/", literal=True)).then(value).str.replace_all(link, "")
    named = bare.fill_null(value).str.strip_chars_start("@").str.to_lowercase()
    return pl.when(~value.is_in(_NOBODY), named != "").then(named)


def is_plain(ids: pl.Expr) -> pl.Expr:
    """Tell whether a column holds only ids that need no mending and show no rounding."""
    zeroed = ids.str.ends_with("00") & (ids.str.len_bytes() >= 18)
    long = (ids.str.len_bytes() >= 18).sum()
    return ids.str.contains("^[1-9][0-9]*$").all() & (zeroed.sum() * 2 <= long)


def flag(value: pl.Expr) -> pl.Expr:
    word = value.str.strip_chars().str.to_lowercase()
    return (
        pl.when(word.is_in(["true", "t", "yes", "y", "1", "1.0", "wahr", "vrai", "verdadero"]))
        .then(True)
        .when(word.is_in(["false", "f", "no", "n", "0", "0.0", "falsch", "faux", "falso"]))
        .then(False)
    )


def counts(values: pl.Series) -> pl.Series:
    numbers = values.cast(pl.Int64, strict=False)
    if numbers.null_count() > values.null_count():
        text = values.str.strip_chars()
        grouped = text.str.extract(r"^\d{1,3}(?:[,.\s]\d{3})+$", 0).str.replace_all(r"\D", "")
        numbers = grouped.fill_null(text).cast(pl.Float64, strict=False)
        numbers = numbers.cast(pl.Int64, strict=False)
    return numbers.set(numbers < 0, None)


def language_codes(language: pl.Expr) -> pl.Expr:
    """Return lower-case ISO 639-1 codes, and null for what names no language, such as `und`."""
    code = language.cast(pl.String).str.strip_chars().str.to_lowercase()
    code = code.str.replace(r"[-_].*", "").replace(_LANGUAGES)
    return pl.when(code.str.contains("^[a-z]{2}$")).then(code).name.keep()


def known_stances(given: pl.Series) -> pl.Series:
    """The stance that each stripped value spells, or null."""
    words = given.str.to_lowercase().str.replace_all(r"\b[-_ ]\b|_|\.$", "").str.replace("−", "-")
    return words.replace_strict(_STANCES, default=None, return_dtype=pl.String)


def stances(values: pl.Series, label: str) -> pl.Series:
    given = blank_to_null(values)
    known = known_stances(given)
    unknown = given.filter(known.is_null()).drop_nulls().unique().sort()
    if len(unknown):
        raise InputError(
            f"the column {label} holds {', '.join(repr(v[:40]) for v in unknown[:8])}. "
            "Write stances as anti, neutral and pro, or as -1, 0 and 1, or rename the column."
        )
    return known


def unescape(text: pl.Expr) -> pl.Expr:
    """Decode the three entities that Twitter and Reddit write."""
    return text.str.replace_many(["&amp;", "&lt;", "&gt;"], ["&", "<", ">"])


def regroup(values: pl.Series, rows: pl.Series, height: int) -> pl.Series:
    """Gather values into one list per row. `rows` ascends, and a row without values gets null."""
    groups = pl.DataFrame({"row": rows.set_sorted(), "value": values})
    groups = groups.group_by("row", maintain_order=True).agg("value")
    return groups["value"].gather(positions(groups["row"], height))


def positions(rows: pl.Series, height: int) -> pl.Series:
    """Give each of `height` rows its place in `rows`, or null."""
    places = np.full(height, -1)
    places[rows.to_numpy()] = np.arange(len(rows))
    return pl.Series(places).cast(pl.UInt32, strict=False)
