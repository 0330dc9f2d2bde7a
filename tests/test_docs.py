"""The manual cannot fall behind: its commands run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from tests.kit import cli
from vaxgraph.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = (ROOT / "docs" / "commands.md").read_text("utf-8")


@pytest.mark.parametrize("name", main.commands)
def test_each_command_has_help_and_a_place_in_the_manual(name):
    assert main.commands[name].help
    assert f"`{name}" in MANUAL


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_examples_run_on_the_demo(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert cli("demo", "--tweets", 3000).exit_code == 0
    lines = re.findall(r"^vaxgraph (.+)$", MANUAL, re.MULTILINE)
    assert len(lines) > 5
    for line in lines:
        result = cli(*shlex.split(line))
        assert (result.exit_code, len(result.stdout.splitlines()) > 2) == (0, True), line
    [code] = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    exec(code, {})
    assert "2021-03" in capsys.readouterr().out
