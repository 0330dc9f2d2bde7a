import shutil

import pytest

from tests.kit import degrees, load, records, study_of, tweet
from vaxgraph import Study
from vaxgraph.core.errors import BusyError, InputError, StudyError
from vaxgraph.nlp import annotators
from vaxgraph.pipeline.folder import StudyFolder


@pytest.fixture
def study(tmp_path):
    return study_of(tmp_path, [tweet("a", "vaccine @b"), tweet("c", "quinine @b")])


def test_edited_keywords_change_the_next_result(study):
    assert degrees(study)["@b"] == 1
    (study.path / "keywords.toml").write_text('[keywords]\nremedies = ["vaccine", "quinine"]\n')
    assert degrees(study)["@b"] == 2


def test_an_own_lexicon_scores_emotion(study):
    (study.path / "words.csv").write_text("word,happiness,anger\nvaccine,8,2\n")
    settings = study.path / "study.toml"
    settings.write_text(settings.read_text().replace('lexicon = ""', 'lexicon = "words.csv"'))
    assert study.emotion()[["happiness", "anger"]].iloc[0].tolist() == [8, 2]


def test_only_new_texts_are_labelled(study, monkeypatch):
    study.annotate()
    seen, label = [], annotators.Stance.__call__
    monkeypatch.setattr(
        annotators.Stance,
        "__call__",
        lambda self, batch: seen.extend(batch["text"]) or label(self, batch),
    )
    load(study, [tweet("d", "vaccine @b"), tweet("d", "a new vaccine")])
    assert study.annotate()["with_stance"][0] == 3
    assert seen == ["a new vaccine"]


def test_status_names_what_is_pending(study):
    assert study.status()["pending"][0] == "annotations, graph"
    study.stance()
    assert records(study.status())[0]["pending"] is None


def test_deleting_the_cache_or_moving_the_study_changes_nothing(study, tmp_path):
    before = degrees(study)
    shutil.rmtree(study.path / "cache")
    assert degrees(Study(study.path.rename(tmp_path / "مطالعه 'one'"))) == before


def test_old_stages_do_not_pile_up(study):
    for n in range(4):
        load(study, [tweet("a", f"vaccine {n}")])
        study.stance()
    assert len(list(study.path.glob("cache/graph-*"))) == 2


def test_a_reader_gets_the_last_finished_state_while_another_writes(study):
    before = degrees(study), records(study.stance())
    load(study, [tweet("d", "vaccine @b")])
    with StudyFolder(study.path).writing():
        assert (degrees(study), records(study.stance())) == before
        for table in (study.influencers(), study.stance()):
            assert "last finished" in table.attrs["notes"][-1]
        with pytest.raises(BusyError):
            load(study, [tweet("e")])
    assert degrees(study)["@b"] == 2


def test_the_last_finished_state_is_the_one_that_was_returned_to(study):
    before, keywords = degrees(study), study.path / "keywords.toml"
    ours = keywords.read_bytes()
    keywords.write_text('[keywords]\nremedies = ["vaccine", "quinine"]\n')
    assert degrees(study) != before
    keywords.write_bytes(ours)
    degrees(study)
    load(study, [tweet("d", "vaccine @b")])
    with StudyFolder(study.path).writing():
        assert degrees(study) == before


def test_a_reader_is_not_given_the_finished_state_of_an_older_release(study):
    study.stance()
    [labelling] = study.path.glob("cache/*/labelling.json")
    labelling.write_text(labelling.read_text().replace('"concerns"', '"unknown"'))
    load(study, [tweet("d", "vaccine @b")])
    with StudyFolder(study.path).writing(), pytest.raises(BusyError):
        study.stance()


@pytest.mark.parametrize(
    ("old", "new", "error", "words"),
    [
        ("format = 1", "format = 2", StudyError, "Upgrade"),
        ('"UTC"', '"Tehran"', InputError, "Asia/Tehran"),
        ("timezone", "time_zone", InputError, "time_zone"),
        ("= 60", '= "sixty"', InputError, "class_majority"),
        ("= 350", "=", InputError, "line"),
    ],
)
def test_bad_settings_are_named(study, old, new, error, words):
    settings = study.path / "study.toml"
    settings.write_text(settings.read_text().replace(old, new))
    with pytest.raises(error, match=words):
        study.status()
