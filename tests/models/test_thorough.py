import json

import polars as pl
import pytest

from tests.kit import records, study_of, tweet
from training import cards, datasets
from vaxgraph import VaxgraphError
from vaxgraph.nlp.stance import thorough
from vaxgraph.nlp.stance.own import transformer

TEXTS = {
    "anti": "I will never take this poison vaccine, it is killing people",
    "neutral": "Ministry to hold a briefing on vaccines on Tuesday https://t.co/x",
    "pro": "خدا را شکر بالاخره واکسن زدم، لطفا همه واکسن بزنید",
}


@pytest.fixture
def study(tmp_path):
    rows = [tweet("a", text, lang="fa" if name == "pro" else "en") for name, text in TEXTS.items()]
    return study_of(tmp_path, rows)


def test_a_study_switches_to_it_and_says_so(study):
    assert set(study.models_use("thorough")["model"]) == {"thorough"}
    table = study.stance()
    assert [records(table)[0][name] for name in TEXTS] == [1, 1, 1]
    assert "vaxgraph-thorough" in " ".join(table.attrs["notes"])
    assert study.classes(view="activity")["noise_share"].notna().all()
    with pytest.raises(VaxgraphError, match="part of vaxgraph"):
        study.models_remove("thorough")


def test_without_the_extra_the_study_keeps_its_model(study, monkeypatch):
    monkeypatch.setattr(transformer, "installed", lambda package: False)
    thorough._teacher.cache_clear()
    with pytest.raises(VaxgraphError, match=r"vaxgraph\[transformers\]"):
        study.models_use("thorough")
    assert set(study.models_list().query("in_use")["model"]) == {"default"}


def test_the_card_has_what_it_scores(shared_data):
    stated = json.loads((thorough.FOLDER / "card.json").read_text())["languages"]["fa"]["tests"]
    tweets = datasets.persian_check(shared_data).with_columns(lang=pl.lit("fa"))
    found = cards.stance_figures(thorough.ThoroughModel(), tweets)
    # A transformer's last digits differ between machines, which may turn a close call.
    assert found["macro_f1"] == pytest.approx(stated["persian-real-texts"]["macro_f1"], abs=0.02)
