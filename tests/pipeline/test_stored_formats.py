"""A study stored by any release opens whole. Never rewrite these folders; add one per format."""

import shutil
from pathlib import Path

from tests.kit import degrees, load, records, tweet
from vaxgraph import Study
from vaxgraph.report.choices import last_choices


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


def test_labels_the_key_and_the_reports_choices_of_format_1(tmp_path):
    for name in ("1", "1-later"):
        shutil.copytree(Path(__file__).with_name("stored") / name, tmp_path, dirs_exist_ok=True)
    study = Study(tmp_path)
    [sample] = records(study.labels_list("samples"))
    assert (sample["kind"], sample["tweets"], sample["by_people"]) == ("random", 1, 1)
    assert study.stance(by="all")[["anti", "neutral", "pro"]].iloc[0].tolist() == [1, 1, 1]
    users = study.to_pandas("users", pseudonyms=True).sort_values("tweets")
    assert users["user_id"].tolist() == ["u-tvrdvsbrgnfdgmkg", "u-hkrprbhcsrngnjkr"]
    kept = last_choices(study._folder)
    assert (str(kept.split), kept.threshold) == ("2021-01-06", 2)
    assert kept.series.numbers == {"cases": [3, 1, 4, 1]}
