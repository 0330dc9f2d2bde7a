import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from training.corpora import persian_stream
from vaxgraph.nlp.text import fold, normalise, words

TEXTS = st.lists(st.none() | st.text() | st.text("ab AB#_@'.💉\u200cمیها\n"), max_size=8)


def normalised(texts):
    return pl.select(normalise(pl.lit(pl.Series(texts)))).to_series().to_list()


@pytest.fixture(scope="module")
def hazm_normalise():
    hazm = pytest.importorskip("hazm")
    normaliser = hazm.Normalizer(
        persian_style=False, decrease_repeated_chars=False, seperate_mi=False
    )
    return normaliser.normalize


@pytest.mark.parametrize(
    "text",
    [
        "واكسن ايراني",
        "دوز 2 و ٣ و ۴",
        "واکْسَنِ کُرونا",
        "واکســـــن",
        "واکسن ها را نمی زنم",
        "او می آید",
        "واکسن های بزرگ تر",
        "خسته ام",
        "خانه ی ما",
        "واکسن\u200c\u200cها   رسید\u200c امروز",
        "ﻭﺍﻛﺴﻦ",
    ],
)
def test_persian_is_normalised_as_hazm_does(hazm_normalise, text):
    assert normalised([text]) == [hazm_normalise(text)] != [text]


def test_real_tweets_have_nearly_the_same_words_as_with_hazm(hazm_normalise, shared_data):
    texts = persian_stream(shared_data)["text"].gather_every(50).to_list()
    persian_word = "[آ-ی\u200c]+"
    ours = pl.Series(normalised(texts)).str.extract_all(persian_word)
    theirs = pl.Series([hazm_normalise(text) for text in texts]).str.extract_all(persian_word)
    shared = ours.list.set_intersection(theirs).list.len().sum()
    assert shared / theirs.list.unique().list.len().sum() > 0.96


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Get VACCINATED!!!", "get vaccinated"),
        ("𝐕𝐚𝐜𝐜𝐢𝐧𝐞𝐬 ⓦⓞⓡⓚ ᴛᴏᴅᴀʏ ｎｏｗ 🅾🅺 v̶a̶x̶", "vaccines work today now ok vax"),
        ("@pfizer hi https://a.example/vaccine?x=1 pic.twitter.com/vax bit.ly/vax", "hi"),
        ("hi\n@vaccine@social.example\nthere", "hi there"),
        ("and/or U.S. end.Start", "and or u s end start"),
        ("#GetVaccinated #COVIDVaccine #covid19vax", "get_vaccinated covid_vaccine covid 19 vax"),
        ("AstraZeneca", "astrazeneca"),
        ("#COVIDー19", "covid 19"),
        ("I don’t, can't, never. We'll see", "i dont cant never we ll see"),
        ("J&amp;J", "j j"),
        ("yes💉💉❤️ 🤦🏽‍♀️🇮🇷", "yes 💉 💉 ❤ 🤦 🇮🇷"),
        ("soooooo good عاااالی", "soo good عالی"),
        ("#واکسن_بخرید، ۱۲ آمپول؟", "واکسن_بخرید 12 امپول"),
        ("نمی زنم نمی\u200cزنم نميزنم", "نمیزنم نمیزنم نمیزنم"),
        ("واکسن ها، واکسن\u200cها واکسنها", "واکسنها واکسنها واکسنها"),
        ("@only https://t.co/x", ""),
        ("", ""),
        (None, None),
    ],
)
def test_fold(text, expected):
    assert fold(pl.Series([text])).to_list() == [expected]


def test_words_split_hashtags_and_emoji():
    folded = fold(pl.Series(["#GetVaccinated💉💪", "", None]))
    assert words(folded).to_list() == [["get", "vaccinated", "💉", "💪"], [], []]


def test_no_texts():
    assert words(fold(pl.Series([], dtype=pl.String))).dtype == pl.List(pl.String)


@given(TEXTS)
def test_a_text_folds_alike_in_any_batch_and_has_no_empty_word(texts):
    folded = fold(pl.Series(texts, dtype=pl.String))
    assert folded.to_list() == [fold(pl.Series([text]))[0] for text in texts]
    assert all(all(row) for row in words(folded).to_list())
