"""A study stored by any release opens whole. Never rewrite these folders; add one per format."""

import shutil
from pathlib import Path

from tests.kit import degrees, load, records, tweet
from vaxgraph import Study


def test_format_1(tmp_path):
    study = Study(shutil.copytree(Path(__file__).with_name("stored") / "1", tmp_path / "study"))
    status = records(study.status())[0]
    assert (status["tweets"], status["relevant"], status["authors"]) == (4, 3, 2)
    assert degrees(study, month="1399-10") == {"11": 1, "22": 1}
    by_party = records(study.stance(attribute="party", month="1399-10"))
    assert [(row["group"], row["anti"], row["pro"]) for row in by_party] == [
        ("blue", 1, 0),
        ("green", 0, 1),
    ]
    assert "never" in study.rejected()["raw"][0]
    assert load(study, [tweet("gone", user_id="33")])["rejected"] == 1
