import math

import polars as pl
import pytest

from training.corpora import vaccine_monthly
from vaxgraph.core.errors import InputError
from vaxgraph.nlp.keywords import (
    DEFAULT_BRANDS,
    DEFAULT_KEYWORDS,
    load_brands,
    load_context,
    load_keywords,
    suggest_keywords,
)
from vaxgraph.nlp.text import fold

KEYWORDS, BRANDS = load_keywords(DEFAULT_KEYWORDS), load_brands(DEFAULT_BRANDS)


def found(groups, text):
    return groups.match(fold(pl.Series([text]))).to_list()[0]


@pytest.mark.parametrize(
    ("text", "keywords"),
    [
        ("the unvaccinated", ["vaccine"]),
        ("#covidvaccine", ["vaccine"]),
        ("#GetVaccinated", ["vaccine"]),
        ("#antivax", ["vax"]),
        ("Time for your flu shot", ["shot"]),
        ("Second Moderna done", ["moderna"]),
        ("#AstraZeneca or Pfizer's?", ["pfizer", "astrazeneca"]),
        ("Sputnik-V approved", ["sputnik"]),
        ("¡Vacúnate hoy!", ["other languages"]),
        ("واكسيناسيون شروع شد", ["واکسن"]),
        ("#واکسن_بخرید", ["واکسن"]),
        ("دوز دومم آسترازنکا بود", ["دوز", "astrazeneca"]),
        ("برکت زدم", ["barekat"]),
        ("Necesitamos una red moderna", []),
        ("Ad astra per aspera", []),
        ("Sputnik reports from Moscow", []),
        ("He took a jab at the booster club and shot back", []),
        ("Thanks @pfizer https://example.org/vaccine", []),
        ("خدا به سفره شما برکت بدهد", []),
        ("به گزارش اسپوتنیک، استراتژی استرالیا عوض شد", []),
        ("کفشم را واکس نزدم", []),
    ],
)
def test_default_keywords(text, keywords):
    assert found(KEYWORDS, text) == keywords


@pytest.mark.parametrize(
    ("text", "brands"),
    [
        ("Vaccines: J&amp;J, Moderna, #BioNTech", ["pfizer", "moderna", "janssen"]),
        ("La vacuna de Moderna", ["moderna"]),
        ("واکسن برکت یا سینوفارم یا اسپوتنیک؟", ["sputnik", "sinopharm", "barekat"]),
        ("Boris Johnson visits a vaccine site in Phoenix, AZ. Ad astra!", []),
        ("به برکت واکسن زنده ماندیم", []),
        ("به گزارش اسپوتنیک، واکسن فایزر تایید شد", ["pfizer"]),
    ],
)
def test_default_brands(text, brands):
    assert found(BRANDS, text) == brands


def test_default_context():
    context = load_context(DEFAULT_KEYWORDS)
    assert found(context, "#COVID19 و کرونا") == ["covid", "corona"]
    assert found(context, "A vaccine for the coronation") == []


def test_real_tweets_that_spell_out_vaccine_are_relevant(shared_data):
    texts = vaccine_monthly(shared_data)["text"].gather_every(5)
    spelt_out = texts.filter(texts.str.contains(r"(?i)(^|\s)#?[a-z]*vaccin[a-z]*[\s,!?]"))
    assert len(spelt_out) > 10_000
    assert (KEYWORDS.match(fold(spelt_out)).list.len() > 0).all()


def test_a_file_saved_with_a_byte_order_mark_and_no_context_loads(tmp_path):
    path = tmp_path / "keywords.toml"
    path.write_text('[keywords]\n"سرخک" = ["سرخک"]', encoding="utf-8-sig")
    assert found(load_keywords(path), "سرخک برگشت") == ["سرخک"]
    assert load_context(path).names == ()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read"),
        (b"", "has no keywords"),
        ('[keywords]\na = ["é"]'.encode("latin-1"), "Save it again as UTF-8"),
        (b"[keywords]\na = [vax]", "line 2"),
        (b'[keywords]\na = "vax"', "must be a list"),
        (b"[keywords]\na = [19]", "must be a list"),
        (b'[keywords]\na = ["va*x"]', "is not a term"),
        (b'[keyword]\na = ["vax"]', r"under the line \[keywords\]"),
        (b'keywords = ["vax"]', r"under the line \[keywords\]"),
    ],
)
def test_a_mistake_names_the_file_and_the_fix(tmp_path, content, message):
    path = tmp_path / "mine.toml"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=message) as error:
        load_keywords(path)
    assert str(path) in str(error.value)


def test_a_planted_missing_keyword_is_suggested():
    relevant = pl.Series(["the vaccine jab jab 2021"] * 30 + ["the vaccine"] * 70)
    other = pl.Series(["the jab 2021"] * 5 + ["the weather"] * 994 + [None])
    cells = (30.5, 70.5, 5.5, 995.5)
    odds_ratio = cells[0] * cells[3] / (cells[1] * cells[2])
    score = math.log(odds_ratio) - 1.96 * math.sqrt(sum(1 / cell for cell in cells))
    assert suggest_keywords(relevant, other, 10).rows() == [("jab", 30, 5, pytest.approx(score))]


def test_nothing_is_suggested_without_other_tweets():
    table = suggest_keywords(pl.Series(["vaccine"] * 5), pl.Series([], dtype=pl.String), 10)
    assert table.is_empty()
    assert table.columns == ["word", "relevant", "other", "score"]
