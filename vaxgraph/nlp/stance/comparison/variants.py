"""The Persian study's 36 ways to preprocess a text. None of them learns from other texts."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import product

import polars as pl

from vaxgraph.nlp.stance.cleaning import lightly_cleaned
from vaxgraph.nlp.stance.own.transformer import installed

_LEVELS = ("none", "moderate", "extreme")
_WORD = r"[\w\u200c]+(?:['’]\w+)?"
_REPEATED = re.compile(r"([^\W\d_])\1{2,}")
# Stop words that carry stance, which the moderate level keeps.
_TELLING = """
    no not nor never none nothing nobody neither cannot without against but however though
    although yet must should
    نه نیست نیستند ندارد ندارند نبود نباید نمی‌شود هیچ بدون علیه اما ولی باید خوب بهتر
"""


@dataclass(frozen=True)
class Variant:
    """The defaults are what did best in that study."""

    repeated_letters: str = "kept"
    cleaning: str = "moderate"
    lemmas: bool = False
    stop_words: str = "none"

    def apply(self, texts: pl.Series, lang: str) -> pl.Series:
        if self.cleaning != "none":
            texts = lightly_cleaned(texts)
        if self.cleaning == "extreme":
            bare = texts.str.to_lowercase().str.replace_all(r"@user|\bhttp\b", "")
            texts = bare.str.extract_all(r"[\p{L}\u200c]+(?:['’]\p{L}+)?").list.join(" ")
        stop = _stop_words(lang) if self.stop_words != "none" else frozenset()
        stop -= frozenset(_TELLING.split()) if self.stop_words == "moderate" else frozenset()

        def change(match: re.Match[str]) -> str:
            word = match[0]
            if self.repeated_letters == "removed":
                # Persian hardly doubles a letter, and English often does.
                word = _REPEATED.sub(r"\1" if lang == "fa" else r"\1\1", word)
            if word.lower() in stop:
                return ""
            return _lemmatiser()(word) if self.lemmas else word

        changed = [" ".join(re.sub(_WORD, change, text).split()) for text in texts]
        return pl.Series("text", changed, pl.String)


def variants(lang: str) -> tuple[list[Variant], str]:
    """Return the variants that can be made in a language, and why any are missing."""
    persian = lang == "fa" and installed("hazm")
    lemmas = (False, True) if persian else (False,)
    stop_words = _LEVELS if persian or lang == "en" else _LEVELS[:1]
    found = [Variant(*ways) for ways in product(("kept", "removed"), _LEVELS, lemmas, stop_words)]
    if persian:
        return found, ""
    why = {
        "fa": "lemmas and stop words need Hazm, which runs on Python 3.12 and 3.13. Install it "
        "there with pip install 'vaxgraph[hazm]'",
        "en": "we have lemmas for Persian only",
    }.get(lang, "we have neither lemmas nor stop words for it")
    return found, f"Only {len(found)} of the 36 variants ran in {lang}: {why}."


def tokens(texts: pl.Series) -> list[list[str]]:
    """Lower-case words, marks and emoji, after a start token, so that no text is empty."""
    found = texts.str.to_lowercase().str.extract_all(rf"{_WORD}|\S")
    return [["<start>", *words] for words in found.to_list()]


@cache
def _stop_words(lang: str) -> frozenset[str]:
    if lang == "fa":
        import hazm  # type: ignore[import-untyped, import-not-found, unused-ignore]

        return frozenset(hazm.stopwords_list())
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS)


@cache
def _lemmatiser() -> Callable[[str], str]:
    import hazm

    lemmatize = hazm.Lemmatizer().lemmatize
    # A verb comes as "past#present", and a word that is all suffix as nothing.
    return cache(lambda word: lemmatize(word).partition("#")[0] or word)
