"""Keeping only the generated sentences that a tweet says.

A model that judges entailment is wrong too often, so the rule is one of words: a sentence must
repeat whole, adjoining clauses of one sentence of one tweet, and leave out no clause that denies,
doubts, limits or attributes them. It refuses good paraphrases, and that is its price.
"""

import re

import polars as pl

from vaxgraph.nlp.text import fold, words

_CLAUSE_END = re.compile(r"[,،;؛:](?!\d)|[()\[\]–—]| - |(?= (?:and|but|because|while|اما|ولی) )")
_IGNORED = frozenset({"a", "an", "the", "and", "but", "that", "اما", "ولی"})
_QUALIFIER = re.compile(
    r"no|not|never|none|nor|neither|nobody|nothing|cannot|without|only"
    r"|(?:do|does|did|is|are|was|were|wo|ca|ai|has|have|had|[wc]ould|should|must)nt"
    r"|if|unless|until|except|whether|when|once|provided|assuming|imagine|suppose\w*|or"
    r"|may|might|could|would|maybe|perhaps|possibly|probably|hope\w*|wish\w*|doubt\w*"
    r"|apparently|allege\w*|report\w*|rumou?r\w*|claim\w*|say\w*|said|tell\w*|told|according"
    r"|think\w*|thought|believ\w*|suggest\w*|warn\w*|study|poll|opinion|satire|joke"
    r"|false\w*|fake|myths?|hoax|lies?|lying|wrong|untrue|misleading|debunk\w*|check|nonsense"
    r"|نه|هیچ\w*|هرگز|بدون|فقط|اگر|اگه|مگر|شاید|کاش|ادعا\w*|شایعه|دروغ\w*|گفت\w*|میگ\w+"
    r"|ن(?:می|یست|دار|داشت|باید|کرد|شد|بود|زد|زن|خواه)\w*"
)


def sources(written: pl.Series, quoted: pl.Series) -> pl.Series:
    """For each written sentence, the position of the first quoted one that says it, or null.

    >>> tweet = pl.Series(["The trial is over, and the vaccine works, Pfizer claims."])
    >>> sources(pl.Series(["The vaccine works, Pfizer claims.", "The vaccine works."]), tweet
    ... ).to_list()
    [0, None]
    """
    said: dict[tuple[str, ...], int] = {}
    for position, (sentence, clauses) in enumerate(zip(quoted, _clauses(quoted), strict=True)):
        for run in _fair_runs(clauses):
            said.setdefault((*run, *_marks(sentence)), position)
    found = [
        said.get((*(word for clause in clauses for word in clause), *_marks(sentence)))
        for sentence, clauses in zip(written, _clauses(written), strict=True)
    ]
    return pl.Series(found, dtype=pl.UInt32)


def _clauses(sentences: pl.Series) -> list[list[list[str]]]:
    clauses = [_CLAUSE_END.split(sentence) for sentence in sentences]
    flat = pl.Series([clause for each in clauses for clause in each], dtype=pl.String)
    # Folding drops these signs, and "5%" is not "$5".
    spelt = flat.str.replace_many({"%": " percent ", "$": " dollars ", "&": " and "})
    folded = iter(words(fold(spelt)).to_list())
    return [[[w for w in next(folded) if w not in _IGNORED] for _ in each] for each in clauses]


def _fair_runs(clauses: list[list[str]]) -> list[tuple[str, ...]]:
    """The runs of clauses that hold every qualifying clause."""
    needed = [i for i, clause in enumerate(clauses) if any(map(_QUALIFIER.fullmatch, clause))]
    return [
        tuple(word for clause in clauses[first : last + 1] for word in clause)
        for first in range(min(needed, default=len(clauses) - 1) + 1)
        for last in range(max([first, *needed]), len(clauses))
    ]


def _marks(sentence: str) -> tuple[str, ...]:
    """A question is not a statement, and words in quotation marks are someone else's."""
    marks = {"?": "[?؟]", '"': '["“”«»]'}
    return tuple(mark for mark, pattern in marks.items() if re.search(pattern, sentence))
