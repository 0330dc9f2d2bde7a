"""Word clouds by stance and language, and the words that go with each brand."""

from collections import deque
from itertools import count
from math import sqrt

import polars as pl

from vaxgraph.core.colours import COLOURS
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.queries.words import MARKED, MOST_TEXTS
from vaxgraph.report import charts
from vaxgraph.report.charts import MUTED, SLATE, Chart, label, plain
from vaxgraph.report.findings import Findings
from vaxgraph.report.parts import Figure, Lacking, Panel, Part, Section
from vaxgraph.report.wording import ENOUGH, FEW, LANGUAGES, brand_name

_CLOUDS, _BY_BRAND = "Words by stance", "Words by brand"
_IN_CLOUD, _IN_BARS, _FEWEST_WORDS, _MOST_BRANDS = 60, 12, 5, 3
_WIDTH, _HEIGHT, _SMALLEST, _LARGEST = 400, 290, 12, 36
# Generous widths of a letter and heights of a line, in font sizes.
_LETTER = {"en": 0.58, "fa": 0.52}
_LINE = {"en": 1.08, "fa": 1.3}
# An em space. With less, neighbours read as a phrase.
_GAP = _SMALLEST
_INKS = COLOURS | {"pro": "#14804f"}


def section(found: Findings) -> Section:
    notes = [
        "Words are counted once in each distinct text. Left out are stop words, handles, links, "
        "users' names, words that fewer than five authors wrote, and words that over half of a "
        "group's tweets hold."
    ]
    if found.content.words.sampled:
        notes.append(f"Words are counted in a sample of at most {MOST_TEXTS:,} texts a language.")
    return Section("words", "Words", [_clouds(found), _by_brand(found)], notes=notes)


def _clouds(found: Findings) -> Part:
    views = {}
    counted = found.content.words.by_stance.filter(pl.col("of") >= FEW)
    for lang in found.stances.sources["lang"].unique(maintain_order=True):
        tables = {
            s: counted.filter(pl.col("lang") == lang, group=s).head(_IN_CLOUD) for s in STANCES
        }
        figures = [
            Figure(
                f"words-{lang}-{stance}",
                cloud(table, lang, _INKS[stance]),
                table.rename({"group": "stance"}),
                f"{found.read_as.capitalize()} {stance}",
            )
            for stance, table in tables.items()
            if table.height >= _FEWEST_WORDS
        ]
        if figures:
            views[LANGUAGES[lang]] = figures
    if not views:
        return Lacking(
            _CLOUDS, f"{FEW} English or Persian tweets of one stance, by several authors"
        )
    caption = (
        f"Larger words are in more tweets. Coloured ones are at least {MARKED} times as common as "
        f"under the other stances."
    )
    return Panel(_CLOUDS, caption, views, caveat=found.stance_caveat)


def cloud(words: pl.DataFrame, lang: str, colour: str) -> Chart:
    """Set the words in centred lines, the commonest in the middle.

    The browser sets each line, so Persian is joined and no font makes two words overlap.
    """
    counts = words["tweets"].sqrt()
    sizes = _SMALLEST + (_LARGEST - _SMALLEST) * (counts - counts[-1]) / (
        counts[0] - counts[-1] or 1
    )
    waiting = deque(zip(words["word"], sizes, words["marked"], strict=True))
    texts, places, edges = [], [], {1: 0.0, -1: 0.0}
    for number in count():
        side = 1 if edges[1] <= edges[-1] else -1
        if not waiting or edges[side] + (tall := _LINE[lang] * waiting[0][1]) > _HEIGHT / 2:
            break
        middle = edges[side] + tall / 2 if number else 0
        room = _WIDTH * sqrt(1 - (middle / (0.56 * _HEIGHT)) ** 2)
        places.append(round(side * middle - 0.3 * (waiting[0][1] - _SMALLEST)))
        texts.append(_line(_fill(waiting, room, lang), lang, colour))
        edges |= dict.fromkeys([side] if number else edges, middle + tall / 2)
    trace = {
        "type": "scatter",
        "mode": "text",
        "x": [0] * len(texts),
        "y": places,
        "text": texts,
        "textfont": {"size": _SMALLEST},
        "hoverinfo": "skip",
    }
    hidden = {"visible": False, "fixedrange": True}
    made = charts.chart(
        [trace],
        _WIDTH,
        _HEIGHT,
        margin=dict.fromkeys("lrtb", 0),
        xaxis=hidden | {"range": [-1, 1]},
        yaxis=hidden | {"range": [-_HEIGHT / 2, _HEIGHT / 2]},
    )
    return made | {"scaled": True}


_Word = tuple[str, float, bool]


def _fill(waiting: deque[_Word], room: float, lang: str) -> deque[_Word]:
    """Take common words for the middle of a line, and then rare ones for its ends."""
    line, used = deque[_Word](), 0.0
    for end, limit in ((0, 0.8 * room), (-1, room)):
        while waiting:
            word, size, _ = waiting[end]
            width = _LETTER[lang] * size * len(word) + _GAP
            if line and used + width > limit:
                break
            used += width
            (line.append if len(line) % 2 else line.appendleft)(waiting[end])
            del waiting[end]
    return line


def _line(words: deque[_Word], lang: str, colour: str) -> str:
    spans = (
        f'<span style="font-size:{size / _SMALLEST:.0%};color:{colour if marked else MUTED};'
        f'font-weight:{600 if marked else 400}">{plain(word)}</span>'
        for word, size, marked in (reversed(words) if lang == "fa" else words)
    )
    return "\N{EM SPACE}".join(spans)


def _by_brand(found: Findings) -> Part:
    counted = found.content.words.by_brand
    brands = found.content.brands.filter(pl.col("tweets") >= ENOUGH)["brand"].head(_MOST_BRANDS)
    views: dict[str, list[Figure]] = {}
    for lang, language in LANGUAGES.items():
        for number, brand in enumerate(brands, 1):
            table = counted.filter(pl.col("of") >= FEW, lang=lang, group=brand).head(_IN_BARS)
            if table.height >= _FEWEST_WORDS:
                texts = [f"{tweets:,}" for tweets in table["tweets"]]
                chart = charts.bars(list(map(label, table["word"])), table["tweets"], texts, SLATE)
                data = table.rename({"group": "brand"}).drop("marked")
                figure = Figure(f"brand-words-{lang}-{number}", chart, data, brand_name(brand))
                views.setdefault(language, []).append(figure)
    if not views:
        return Lacking(_BY_BRAND, f"{ENOUGH} English or Persian tweets that name one vaccine")
    caption = "The commonest words beside the most named vaccines, by the tweets that hold them."
    return Panel(_BY_BRAND, caption, views)
