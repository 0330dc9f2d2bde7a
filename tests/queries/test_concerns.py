import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.kit import study_of, tweet
from training import datasets
from training.concerns import figures
from vaxgraph import Study, VaxgraphError
from vaxgraph.core.vocabulary import CONCERNS
from vaxgraph.nlp import concerns
from vaxgraph.nlp.text import fold

PLAIN = {
    "side-effect": "My aunt had a stroke and blood clots after the vaccine. Adverse reactions!",
    "ineffective": "The vaccine doesn't work, you still catch and spread the virus",
    "rushed": "This vaccine was rushed and is untested, I am no guinea pig",
    "pharma": "Big pharma makes billions in profit from this vaccine. Pfizer is corrupt",
    "mandatory": "No to forced vaccination and vaccine passports. My body, my choice",
    "unnecessary": "Why would I need a vaccine for a virus with a 99% survival rate?",
    "political": "Trump is pushing this vaccine for the election, it is all politics",
    "conspiracy": "The vaccine is a depopulation plot to track us with microchips",
    "ingredients": "The vaccine contains mercury and aluminium, and alters your DNA",
    "country": "I would never take a Russian or Chinese vaccine, made in China",
    "religious": "The vaccine is against my religion, it is the mark of the beast and a sin",
}


def found(texts):
    texts = pl.Series(texts, dtype=pl.String)
    return concerns.find_concerns(pl.DataFrame({"text": texts, "folded": fold(texts)})).to_list()


def test_plain_statements_get_their_concern():
    assert [
        name for name, given in zip(PLAIN, found(PLAIN.values()), strict=True) if name not in given
    ] == []


def test_a_text_without_words_has_none_and_moves_no_other():
    text = PLAIN["rushed"]
    assert found([None, "@a", text, ""]) == [None, None, *found([text]), None]


@given(arrays(float, (5, len(CONCERNS)), elements=st.floats(-3, 3)))
def test_every_text_gets_a_label_and_none_excludes_the_rest(scores):
    chosen = concerns.choose(scores)
    assert chosen.any(axis=1).all()
    assert (chosen[chosen[:, CONCERNS.index("none")]].sum(axis=1) == 1).all()
    assert chosen[np.arange(5), scores.argmax(axis=1)].all()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    rows = [
        *(tweet(name, PLAIN["mandatory"], stance="anti", lang="en") for name in "abc"),
        tweet("d", PLAIN["rushed"], stance="anti", lang="en"),
        tweet("e", PLAIN["rushed"], stance="pro", lang="en"),
        tweet("f", "واکسن اجباری جنایت است", stance="anti", lang="fa"),
    ]
    return study_of(tmp_path_factory.mktemp("concerns"), rows)


def test_shares_are_of_the_english_anti_tweets(study):
    table = study.concerns().set_index("concern")
    assert table.index.tolist() == list(CONCERNS)
    assert table.loc[["mandatory", "rushed", "country"], "share"].tolist() == [0.75, 0.25, 0]
    notes = " ".join(table.attrs["notes"])
    assert "1 anti tweets are left out" in notes
    assert "CAVES" in notes


def test_a_slice_without_such_tweets_has_no_share(study):
    assert study.concerns(lang="fa")["share"].isna().all()
    with pytest.raises(VaxgraphError, match="Only anti"):
        study.concerns(stance="pro")


def test_classify_reads_the_rows_that_the_model_or_the_file_calls_anti(tmp_path):
    glad = "So grateful that I got my vaccine today, despite the side effects!"
    table = pd.DataFrame({"text": [PLAIN["rushed"], glad, glad], "Stance": ["", "pro", "AntiVax"]})
    rows = Study(tmp_path / "none").classify(table)
    assert rows["stance"].tolist() == ["anti", "pro", "pro"]
    assert rows["concerns"].notna().tolist() == [True, False, True]


def test_the_stated_accuracy_is_what_the_model_scores(shared_data):
    card = json.loads((concerns.FOLDER / "card.json").read_text())
    assert figures(datasets.caves(shared_data, "test")) == card["test"]
    assert f"macro-F1 {card['test']['macro_f1']:.2f}" in concerns.describe_accuracy()
