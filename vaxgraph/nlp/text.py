"""Normalising texts, and the folded form that word lists and models read."""

import string

import polars as pl

_HALF_SPACE = "\u200c"
_PERSIAN_DIGITS = "۰۱۲۳۴۵۶۷۸۹"
PERSIAN_LETTERS = "ابپتثجچحخدذرزژسشصضطظعغفقکگلمنوهی"


def _pairs(old: str, new: str) -> dict[str, str]:
    return dict(zip(old, new, strict=True))


_PERSIAN_FORMS = (
    _pairs("يىےېۍكڪګھہە", "یییییکککههه")
    | _pairs(string.digits, _PERSIAN_DIGITS)
    | _pairs("٠١٢٣٤٥٦٧٨٩", _PERSIAN_DIGITS)
)
# Spellings that writers use interchangeably, and fancy letters that NFKC leaves alone.
_PLAIN_FORMS = (
    _pairs("آأإٱؤئةۀ", "ااااویهه")
    | _pairs(_PERSIAN_DIGITS, string.digits)
    | {"ー": "-"}  # Twitter promoted #COVIDー19, whose dash is a Japanese letter.
    | _pairs("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡʏᴢ", "abcdefghijklmnopqrstuvwyz")
    | {
        chr(first + i): letter
        for first in (0x1F150, 0x1F170)
        for i, letter in enumerate(string.ascii_lowercase)
    }
)
_DIACRITICS = r"[\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed]"
_LINK_OR_HANDLE = (
    r"(?i-u:https?://|www\.[a-z0-9]|pic\.twitter\.com/)\S*"
    r"|(?-u:\b)[a-z0-9.-]+\.[a-z]{2,6}/\S+"
    r"|[@＠][A-Za-z0-9_]+(?:[.@][a-z0-9-]+\.[a-z.]+)?"
    r"|&(?:amp|lt|gt|quot|nbsp);|[™®©]"
)
_INVISIBLE = r"\u200d[♀♂]|[\p{Cf}\u0300-\u036f\u20e3\ufe00-\ufe0f\p{Emoji_Modifier}--\u200b]"
_WORD = r"[\p{L}\p{M}]+|[0-9]+"
_TOKEN = rf"(?:{_WORD})(?:_(?:{_WORD}))*|\p{{Regional_Indicator}}{{2}}|\p{{Extended_Pictographic}}"
# The regex engine has no back-references, so each letter gets a branch of its own.
_STRETCHED = [f"({c}{c}){c}+" for c in string.ascii_lowercase] + [
    f"({c}){c}{c}+" for c in PERSIAN_LETTERS
]
_UNSTRETCHED = "".join(f"${{{i + 1}}}" for i in range(len(_STRETCHED)))
_SUFFIXES = "ها(?:ی|یی|ی?[متش]|ی?[متش][او]ن|ست|رو)?|تر|تری|ترین|گری?|[متش][او]ن|[یمتش]"


def normalise(text: pl.Expr) -> pl.Expr:
    """Write Persian in one way, as Hazm does: yeh, kaf, digits, diacritics and half-spaces.

    Punctuation is not restyled, and Hazm's repairs that need its dictionary are not made.
    """
    spaced = (
        _persian_characters(text)
        .str.replace_all(f"{_HALF_SPACE}{{2,}}", _HALF_SPACE)
        .str.replace_all(f"[ {_HALF_SPACE}]{{2,}}", " ")
        .str.strip_chars(f" {_HALF_SPACE}")
    )
    return _attach_affixes(spaced, _HALF_SPACE)


def fold(texts: pl.Series) -> pl.Series:
    """Reduce texts to the form that word lists match on. A null text stays null.

    What is left is lower-case words, numbers and emoji, with one space between them and `_`
    between the words of a hashtag. Links, handles and punctuation go. "Don't" becomes "dont";
    other apostrophes split a word. A Persian word is joined to its affixes, with no half-space.

    >>> fold(pl.Series(["@bob I DON'T fear 𝗖𝗼𝘃𝗶𝗱-19💉 #GetVaccinated https://t.co/x"]))[0]
    'i dont fear covid 19 💉 get_vaccinated'
    """
    # The costly steps run once for each distinct chunk, and few chunks are distinct.
    distinct, codes = number_items(texts.cast(pl.String).str.split(" "))
    cleaned = fold_chunks(distinct).replace("", None)
    folded = codes.list.eval(
        pl.element().map_batches(cleaned.gather, return_dtype=pl.String, is_elementwise=True)
    ).list.join(" ")
    return pl.select(_attach_affixes(pl.lit(folded), "").alias(texts.name)).to_series()


def words(folded: pl.Series) -> pl.Series:
    """Split folded texts into lists of words; each emoji is a word. No text gives no words."""
    spaced = folded.cast(pl.String).replace("", None).str.replace_all("_", " ", literal=True)
    return spaced.str.split(" ").fill_null([])


def number_items(lists: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Return the distinct strings in some lists, and the lists as positions among them."""
    # Categories of its own, or Polars would keep every string for the life of the process.
    dtype = pl.Categorical(pl.Categories.random())
    coded = lists.cast(pl.List(dtype))
    codes = coded.to_physical()
    last = codes.list.max().max()
    numbers = pl.int_range(last + 1 if isinstance(last, int) else 0, dtype=pl.UInt32, eager=True)
    return numbers.cat.to(dtype).cast(pl.String), codes


def fold_chunks(chunks: pl.Series) -> pl.Series:
    """Fold pieces of text that hold no space."""
    bare = pl.select(_persian_characters(pl.lit(chunks).str.replace_all(_LINK_OR_HANDLE, " ")))
    plain = bare.to_series().str.replace_many(_PLAIN_FORMS)
    hashtags = plain.str.contains("#", literal=True).arg_true()
    split = (
        plain.gather(hashtags)
        .str.replace_all("([a-z])([A-Z])", "${1}_${2}")
        .str.replace_all("([A-Z]{2})([A-Z][a-z]{2})", "${1}_${2}")
    )
    return (
        plain.scatter(hashtags, split)
        .str.to_lowercase()
        .str.replace_all(_INVISIBLE, "")
        .str.replace_all("n['’‘`ʼ]t", "nt")
        .str.replace_all("|".join(_STRETCHED), _UNSTRETCHED)
        .str.extract_all(_TOKEN)
        .list.join(" ")
    )


def _persian_characters(text: pl.Expr) -> pl.Expr:
    return (
        text.str.normalize("NFKC").str.replace_many(_PERSIAN_FORMS).str.replace_all(_DIACRITICS, "")
    )


def _attach_affixes(text: pl.Expr, joiner: str) -> pl.Expr:
    """Put `joiner` in place of the space between a Persian word and its prefix or suffix."""
    letter, end = f"[آ{PERSIAN_LETTERS}]", r"([ \n.:!?،؛؟»)]|$)"
    return (
        text.str.replace_all(f"(^| )(ن?می) ({letter})", f"${{1}}${{2}}{joiner}${{3}}")
        .str.replace_all(f"({letter}) ({_SUFFIXES}){end}", f"${{1}}{joiner}${{2}}${{3}}")
        .str.replace_all(f"ه (ا(?:[متشی]|یم|ید|ند)){end}", f"ه{joiner}${{1}}${{2}}")
    )
