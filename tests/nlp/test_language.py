import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from training.check_language import corpora
from vaxgraph.nlp.language import detect_languages

EXAMPLES = [
    ("en", "omg just got vaxxed lmao 💉"),
    ("en", "@someone nah im good"),
    ("en", "It's true."),
    ("en", "#GetVaccinated #VaccinesWork #COVID19"),
    ("en", "Pfizer, Moderna or AstraZeneca?"),
    ("en", "𝐆𝐞𝐭 𝐲𝐨𝐮𝐫 𝐯𝐚𝐜𝐜𝐢𝐧𝐞"),
    ("fa", "من که نمیزنم"),
    ("fa", "واكسن كرونا را كي ميزنند؟"),
    ("fa", "بالاخره واکسن Pfizer رو زدم #COVID19 #GetVaccinated"),
    ("fa", "#واکسن_بخرید"),
    ("ar", "أخذت الجرعة الثانية من اللقاح اليوم"),
    ("ar", "لا للتطعيم الاجباري"),
    ("ur", "میں نے آج ویکسین لگوا لی ہے"),
    ("ckb", "ئەمڕۆ ڤاکسینی کۆرۆنام وەرگرت"),
    ("ps", "زه نن د کرونا واکسین لپاره روغتون ته ځم"),
    ("es", "Hoy me pusieron la segunda dosis #GetVaccinated #StaySafe"),
    ("pt", "Hoje tomei a vacina e estou muito feliz"),
    ("fr", "Je refuse ce vaccin"),
    ("de", "Heute endlich geimpft"),
    ("it", "Oggi ho fatto il vaccino"),
    ("id", "Ayo vaksin biar sehat"),
    ("tl", "wala pa rin bang covid vaccine dito sa amin"),
    ("tr", "Bugün aşı oldum"),
    ("hi", "bhai covid vaccine kab lagegi kuch pata hai"),
    ("hi", "मैंने आज टीका लगवाया है"),
    ("ru", "Сегодня я сделал прививку"),
    ("ja", "今日はCOVID vaccineを打ちました"),
    ("zh", "今天打了疫苗"),
    ("und", "Σήμερα έκανα το εμβόλιο covid vaccine"),
    ("und", "ngiyabonga kakhulu ngokugoma namhlanje nge vaccine"),
    ("und", "@the @and https://example.org/the-best-of-all 💉 123"),
    ("und", ""),
    ("und", None),
]


@pytest.mark.parametrize(("language", "text"), EXAMPLES)
def test_examples(language, text):
    assert detect_languages(pl.Series([text])).to_list() == [language]


@given(st.lists(st.sampled_from([text for _, text in EXAMPLES]) | st.text(), max_size=6))
def test_a_text_has_one_language_in_any_batch(texts):
    together = detect_languages(pl.Series(texts, dtype=pl.String))
    assert together.dtype == pl.String
    assert together.to_list() == [detect_languages(pl.Series([text]))[0] for text in texts]


def test_real_corpora_get_their_stated_language(shared_data):
    for name, (stated, texts) in corpora(shared_data).items():
        found = detect_languages(texts.gather_every(len(texts) // 5000 + 1))
        # Many of the tweets that Twitter calls Spanish there are short English ones, or both.
        assert (found == stated).mean() > (0.9 if stated == "es" else 0.98), name
