"""Lemmas and stop words: Hazm's for Persian, and a few rules for English."""

import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from importlib.util import find_spec

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.nlp.text import fold

LANGUAGES = {"en": "English", "fa": "Persian"}
_HAZM_PYTHONS = ((3, 12), (3, 13))
_ENDINGS = (
    ("ies", "y"),
    ("ied", "y"),
    ("(?<![su])s", ""),
    ("(?:(?<=[sxzo])|(?<=[cs]h))es", ""),
    ("(?<!e)ed|ing", "e"),
    ("(?<!e)ed|ing", ""),
    (r"(?<=([bdglmnprt]))\1(?:ed|ing)", ""),
)
_IRREGULAR = {"children": "child", "women": "woman", "men": "man", "dying": "die", "lying": "lie"}
_NOT_INFLECTED = re.compile(
    "news|aids|sars|mers|gates|goods|united|evening|morning|wedding|nursing|breaking|willing|"
    "herring|series|species|politics|ethics|economics|lives|rights|arms|wales|johns|boring"
)
# A rarer base is most likely a slip of the pen, as "viru" would be.
_BASE_SHARE = 0.01
_VERB_PREFIX = re.compile("^(ن?می)(?!\u200c)")


def lemmas(forms: pl.DataFrame, lang: str) -> pl.Series:
    """Return each `form`'s folded lemma, given its `spelling` and `uses`; null for a stop word."""
    if lang == "fa":
        lemmatise = _hazm()[0]
        found = fold(pl.Series([lemmatise(word) for word in forms["spelling"]], dtype=pl.String))
    else:
        uses = dict(zip(forms["form"], forms["uses"], strict=True))
        found = pl.Series([_english_lemma(form, uses) for form in uses], dtype=pl.String)
    stop = stop_words(lang).implode()
    return found.set(found.is_in(stop) | forms["form"].is_in(stop), None)


@cache
def stop_words(lang: str) -> pl.Series:
    """Return the folded stop words. Persian tweets quote English, so they lose both kinds."""
    lines = files("vaxgraph.topics").joinpath("stop_words.txt").read_text("utf-8").splitlines()
    ours = [word for line in lines if not line.startswith("#") for word in line.split()]
    return fold(pl.Series(ours + (_hazm()[1] if lang == "fa" else [])))


def require_lemmas(lang: str) -> None:
    """Refuse a language whose lemmas are not installed."""
    if lang != "fa" or find_spec("hazm"):
        return
    version = sys.version_info[:2]
    where = (
        "Install it"
        if version in _HAZM_PYTHONS
        else f"It does not run on Python {version[0]}.{version[1]}: use Python 3.12 or 3.13, and "
        "install it there"
    )
    raise InputError(
        f"Persian topics need Hazm's lemmas and stop words. {where} with pip install "
        "'vaxgraph[topics]'. Or fit the English tweets alone, with --lang en."
    )


def _english_lemma(form: str, uses: dict[str, int]) -> str:
    """Strip an ending only where the texts also hold the word that is left."""
    if form in _IRREGULAR:
        return _IRREGULAR[form]
    least = _BASE_SHARE * uses[form]
    base = next((base for base in _bases(form) if uses.get(base, 0) > least), None)
    return _english_lemma(base, uses) if base else form


def _bases(form: str) -> Iterator[str]:
    if not form.endswith(("s", "ed", "ing")) or _NOT_INFLECTED.fullmatch(form):
        return
    for ending, replacement in _ENDINGS:
        stem = re.sub(f"(?:{ending})$", "", form)
        base = stem + replacement
        # A base needs a vowel of its own, or "shed" would be a form of "she".
        if stem != form and len(base) >= 3 and re.search("[aeiouy]", base.removesuffix("e")):
            yield base


@cache
def _hazm() -> tuple[Callable[[str], str], list[str]]:
    import hazm  # type: ignore[import-untyped, import-not-found, unused-ignore]

    lemmatiser = hazm.Lemmatizer()

    def lemmatise(word: str) -> str:
        # Hazm knows a verb only with a half-space after its prefix, which many leave out.
        spaced = _VERB_PREFIX.sub("\\1\u200c", word)
        verb = spaced in lemmatiser.verbs and word not in lemmatiser.words
        # A verb comes as "past#present", and a word that is all suffix as nothing.
        return str(lemmatiser.lemmatize(spaced if verb else word).partition("#")[0] or word)

    return lemmatise, list(hazm.stopwords_list())
