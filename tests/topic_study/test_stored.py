"""Topic models as an earlier release stored them. Never write stored/ again: add a folder."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.kit import records
from vaxgraph import Study
from vaxgraph.pipeline.stages import Pipeline


@pytest.mark.parametrize(
    "stored", sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda p: p.name
)
def test_stored_models_open_and_assign_alike(stored, tmp_path):
    study = Study(tmp_path / "study")
    study.ingest(stored / "tweets.csv")
    shutil.copytree(stored / "topics", study.path / "topics")
    assert study.topics_list()["name"][0] == "عوارض و درد"
    assert records(study.topics_score(stored / "sheet.csv")[["found", "answers"]]) == [
        {"found": 3, "answers": 4}
    ]
    expected = pl.read_csv(stored / "assigned.csv", schema_overrides={"id": pl.String})
    assert study.topics_models()["method"].tolist() == ["gsdmm", "embedding", "lda"]
    for (model,), own in expected.group_by("model"):
        study.topics_use(model)
        state = Pipeline(study._folder).update("topics")
        rules = state.tweets().select("id", "relevant_by")
        found = state.topics().assigned.join(rules, "id").sort("id", "brand").collect()
        assert_frame_equal(found, own.drop("model"), abs_tol=2e-4)
