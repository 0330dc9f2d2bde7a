"""Vocabularies, copies and coherence."""

import numpy as np
import polars as pl
import pytest
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel

from tests.topics.planted import english, planted
from vaxgraph.nlp.text import fold
from vaxgraph.topics import Recipe, fit
from vaxgraph.topics.coherence import coherence
from vaxgraph.topics.sampling import originals
from vaxgraph.topics.vocabulary import Vocabulary


def read(lang, *texts):
    """Learn from texts, each twice and among others, and return the words found in each."""
    every = pl.Series([*texts, *texts, *["-"] * 4 * len(texts)])
    vocabulary, _ = Vocabulary.learn(every, fold(every), lang)
    tokens = vocabulary.read(fold(pl.Series(texts)))
    words = vocabulary.words.gather(tokens.word)
    return [" ".join(words.filter(tokens.text == row)) for row in range(len(texts))]


def test_english_lemmas_and_stop_words():
    pairs = {
        "The side effects weren't a side effect": "side effect side effect",
        "Studies studied the study, and stopped to stop": "study study study stop stop",
        "New news: Bill Gates is at the gate": "new news bill gates gate",
        "She sheds it by shedding, to shed": "shed shed shed",
        "The virus, viruses, 19 children 💉": "virus virus children",
        "AstraZeneca #AstraZeneca #HerdImmunity @bob https://t.co/abc": (
            "astrazeneca astrazeneca herd immunity"
        ),
    }
    assert read("en", *pairs) == list(pairs.values())


def test_persian_lemmas_are_spelt_as_people_write_them():
    pairs = {
        "واکسن‌ها و واكسن های این واکسن": "واکسن واکسن واکسن",
        "آمریکا برای امریکا از آمریکا": "آمریکا آمریکا آمریکا",
        "ترسید می‌ترسم میترسند": "ترسید ترسید ترسید",
        "همه‌گیری دیگه تموم نمیشه": "همه‌گیری تموم",
    }
    assert read("fa", *pairs) == list(pairs.values())


def test_near_copies_are_told_from_texts_that_share_a_phrase():
    texts = [
        "Book your slot at the Elmford clinic today, 40 doses are left for people over 60",
        "RT @bob: Book your slot at the Elmford clinic today, 12 doses are left for people over 45",
        "Book your slot at the Oakham clinic today, 7 doses are left for people over 18 #hurry",
        "They said book your slot, and then the site was down for the whole of the weekend",
        "60 over people for left are doses, today clinic Elmford the at slot your book",
    ]
    assert originals(fold(pl.Series(texts))).tolist() == [0, 0, 0, 3, 4]


@pytest.mark.parametrize(("ours", "theirs"), [("c_v", "c_v"), ("umass", "u_mass")])
def test_coherence_is_gensims(ours, theirs):
    random = np.random.default_rng(0)
    lengths = [0, 110, *random.integers(1, 12, 300)]
    texts = [[f"w{n % 150}" for n in random.zipf(1.3, size) + size] for size in lengths]
    dictionary = Dictionary(texts)
    topics = [
        random.choice(list(dictionary.token2id), 10, replace=False).tolist() for _ in range(4)
    ]
    topics.append([f"w{n}" for n in range(3, 13)])
    reference = CoherenceModel(
        topics=topics, texts=texts, dictionary=dictionary, coherence=theirs, topn=10, processes=1
    )
    found = coherence(topics, pl.Series(texts, dtype=pl.List(pl.String)))[ours]
    np.testing.assert_allclose(found, reference.get_coherence_per_topic(), atol=1e-6)


def test_a_model_is_scored_on_other_texts():
    model = fit(planted(), Recipe(topics=5))
    tokens = model.tokens(pl.Series(["Sore arms, sore!", None, "the fever"]), "en")
    assert tokens.to_list() == [["sore", "sore"], [], ["fever"]]
    assert model.coherence(planted(seed=1))["c_v"].mean() == pytest.approx(model.card.c_v, abs=0.05)
    assert model.coherence(planted().filter(subject="faith"))["c_v"].null_count() == 4
    assert model.coherence(english())["c_v"].null_count() == 5
