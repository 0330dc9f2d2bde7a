import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from tests.topics.planted import english, planted
from vaxgraph.core.errors import StudyError
from vaxgraph.topics import Recipe, fit, load

# Written by the release that first had topics. Never rewrite them.
STORED = Path(__file__).with_name("stored")


def test_the_first_format_opens_and_assigns_without_any_extra():
    code = (
        "import sys, pathlib, polars as pl\n"
        "sys.modules |= dict.fromkeys(['hazm', 'torch', 'transformers', 'sklearn'])\n"
        "from vaxgraph.topics import load\n"
        "for folder in sorted(pathlib.Path(sys.argv[1]).iterdir()):\n"
        "    model = load(folder)\n"
        "    topic = model.assign(pl.DataFrame({'text': 'Sore arm', 'lang': 'en'}))['topic'][0]\n"
        "    print(model.card.recipe.method, 'fever' in model.words.filter(topic=topic)['word'])"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, STORED], text=True)
    assert printed.split() == ["embedding", "True", "lda", "True"]


def test_a_saved_model_is_the_same_and_holds_only_common_words(tmp_path):
    texts = pl.concat([planted().drop("subject"), english("Philippa Gormley has a sore arm")])
    model, folder = fit(texts, Recipe(topics=5)), tmp_path / "odd [name]"
    model.save(folder)
    np.testing.assert_array_equal(load(folder).weights(texts), model.weights(texts))
    stored = (folder / "model.json").read_text()
    stored += "".join(pl.read_parquet(f, glob=False).write_csv() for f in folder.glob("*.parquet"))
    assert "fever" in stored
    assert not any(word in stored.lower() for word in ("secret", "gormley", "vaccine:"))


@pytest.mark.parametrize("name", ["model.json", "words.parquet", "en.parquet", "en.npz"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda f: f.write_bytes(f.read_bytes()[:40])])
def test_damage_is_named(tmp_path, name, damage):
    folder = shutil.copytree(STORED / "lda", tmp_path / "model")
    damage(folder / name)
    with pytest.raises(StudyError, match="missing or damaged"):
        load(folder)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "model.json").write_text('{"format": 99}')
    with pytest.raises(StudyError, match="newer vaxgraph"):
        load(tmp_path)
