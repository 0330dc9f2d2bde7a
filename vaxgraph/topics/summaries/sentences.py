"""The whole sentences of tweets that can be quoted: with no handle, link or cut."""

import polars as pl

FEWEST_WORDS, MOST_WORDS = 6, 40

_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&nbsp;": " "}
_LINK = r"(?i)(?:https?://|www\.|pic\.twitter\.com/)\S*|\b[a-z0-9.-]+\.[a-z]{2,6}/\S*"
_ADDRESSEES = r"^(?:RT )?(?:\.?[@＠][\w.@-]+[:,]?\s+)+"
_CREDIT = r"(?im)\s+(?:via|h/t|cc):? @\w+[\s.]*$"
# What follows may need what the handles stood for: "@who says that ...".
_SUBJECT_LOST = r"^(?:[a-z]+(?:s|ed)|will|can|must|should|to|and|are|have|said)\b"
_ABBREVIATION = (
    r"\b([A-Z]|Dr|Mrs?|Ms|St|Gov|Sen|Rep|Prof|Pres|Gen|Lt|Inc|Co|Dept|Mt|Ft|vs?|[ap]\.m|e\.g|i\.e"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\. "
)
_EMOJI = r"[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}\ufe0f\u200d\u20e3]"
_CLOSED = r"""[.!?؟]["”’)»]*$"""
_UNQUOTABLE = "|".join(
    [
        # A handle, an address or a telephone number.
        r"[@＠]|(?i:\w\.(?:com|org|net|gov|ir|me)\b)|\d{7}|\d{3}[ )-]+\d{3}[ -]\d{4}",
        # The platform or the writer cut it short.
        r"…|\.\.$|^\.\.",
        # It led up to a link or a list.
        r"(?i:\b(?:the|an?|of|to|at|on|in|by|for|from|with|and|or|via|here|visit|see|is|are)$)",
        r"(?:^| )(?:از|به|با|که|و|در)$",
    ]
)
# What reads badly out of its tweet: a question, shouting, a pause, or a word that points back.
_POOR = (
    r"[?؟]|\b[A-Z]{2,} [A-Z]{2,} [A-Z]{2,} [A-Z]{2,}|^\W*\p{Ll}|#.*#.*#|\.\s*\."
    r"|(?i:^\W*(?:he|she|they|it|this|that|these|those|his|her|and|but|so|or|also|then|because"
    r"|here|yes|و|ولی|اما|که|پس|بعد|اون|اونم|چون|یعنی)\b)"
)
_FULL_WORDS, _ENOUGH = 8, 30


def quotable(texts: pl.Series) -> pl.DataFrame:
    """Return each `sentence` that can stand alone, and the position of its `tweet`.

    >>> text = "@al @bo Dr. Wu got the second dose today! Ask @cy about it. https://t.co/x #vax"
    >>> quotable(pl.Series([text])).rows()
    [(0, 'Dr. Wu got the second dose today!')]
    """
    sentence = pl.col("sentence")
    length = count_words(sentence)
    pieces = (
        pl.DataFrame({"sentence": texts})
        .with_row_index("tweet")
        .with_columns(_split(_unaddressed(sentence)))
        .explode("sentence")
        .with_columns(_trimmed(sentence))
    )
    return pieces.filter(
        length.is_between(FEWEST_WORDS, MOST_WORDS),
        sentence.str.count_matches("#") * 3 <= length,
        ~sentence.str.contains(_UNQUOTABLE),
        sentence.str.count_matches('["“”«»]') % 2 == 0,
        sentence.str.count_matches(r"[(\[]") == sentence.str.count_matches(r"[)\]]"),
    ).with_columns(pl.when(sentence.str.contains(_CLOSED)).then(sentence).otherwise(sentence + "."))


def plainest(pool: pl.DataFrame) -> pl.DataFrame:
    """Only the full statements, if there are enough of them to choose from."""
    sentence = pl.col("sentence")
    plain = pool.filter(~sentence.str.contains(_POOR), count_words(sentence) >= _FULL_WORDS)
    return plain if plain.height >= _ENOUGH else pool


def _split(text: pl.Expr) -> pl.Expr:
    return (
        text.str.replace_all(r"[^\S\n]+", " ")
        .str.replace_all(_ABBREVIATION, "${1}.\u00a0")
        .str.replace_all(r"""((?:[^.]\.|[!?؟])["”’)»]*) """, "${1}\n")
        .str.replace_all("\u00a0", " ", literal=True)
        .str.split("\n")
    )


def count_words(text: pl.Expr) -> pl.Expr:
    return text.str.count_matches(r"\S*\w\S*")


def _unaddressed(text: pl.Expr) -> pl.Expr:
    plain = text.str.replace_many(_ENTITIES).str.replace_all(r"[\p{Cf}--[\u200c\u200d]]", "")
    body = plain.str.replace(_ADDRESSEES, "")
    return (
        pl.when(body.str.contains(_SUBJECT_LOST))
        .then(plain)
        .otherwise(body)
        .str.replace_all(_LINK, "\n")
        .str.replace_all(_CREDIT, "")
        # Between two sentences, emoji and bars do the work of a full stop.
        .str.replace_all(rf"(?:{_EMOJI}\s*)+(\p{{Lu}}|$)| \| ", "\n${1}")
    )


def _trimmed(sentence: pl.Expr) -> pl.Expr:
    return (
        sentence.str.replace_all(r"\p{Cc}", "")
        .str.replace(r"^(?:#\w+ +){3,}|(?: +#\w+){3,} *$", "")
        .str.replace(r"^\. | +([.!?؟]+) *$", "${1}")
        .str.replace(rf"^(?:[\s*•>|:,;=+~–—-]|{_EMOJI})+", "")
        .str.replace(rf"(?:[\s*•>|:,،;=~–—-]|{_EMOJI})+$", "")
    )
