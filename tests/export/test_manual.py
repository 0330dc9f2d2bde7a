"""The Python examples run. The notebook's cells are plain Python, so it needs no kernel here."""

import json
import re
from pathlib import Path

import networkx as nx

ROOT = Path(__file__).parents[2]


def test_the_tour_and_the_manual_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells = json.loads((ROOT / "examples" / "tour.ipynb").read_text("utf-8"))["cells"]
    names = {}
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        assert (cell["outputs"], cell["execution_count"]) == ([], None)
        exec("".join(cell["source"]), names)
    assert len(nx.read_gexf("tour.gexf")) >= len(names["graph"]) > 20
    Path("tour-study").rename("study")
    manual = (ROOT / "docs" / "exports.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names)
    assert 0 < names["replies"].ecount() < names["graph"].size()
