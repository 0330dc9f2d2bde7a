"""The manual cannot fall behind: its commands parse, and its links lead somewhere."""

import re
import shlex
import tomllib
from pathlib import Path

import click
import pytest

from vaxgraph.api.routes import commands_of
from vaxgraph.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = dict(commands_of(main))
# These pages also give the options of Dask, Docker, uv and the project's own scripts.
FOREIGN_OPTIONS = {
    *("--tls-ca-file", "--tls-cert", "--tls-key"),
    *("--data", "--help"),
}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text(page):
    return (ROOT / page).read_text("utf-8")


def command_lines(block):
    """The arguments of each `vaxgraph` line. A quoted one may span lines."""
    lines = re.findall(r"^(?:\$ )?vaxgraph ((?:'[^']*'|.)+)", block, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def find(arguments):
    """The command or group that the first words name, and the other arguments."""
    command, rest = main, list(arguments)
    while isinstance(command, click.Group) and rest and rest[0] in command.commands:
        command = command.commands[rest.pop(0)]
    return command, rest


def options(*commands):
    return {name for command in commands for each in command.params for name in each.opts}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_and_a_place_in_the_manual(name):
    assert COMMANDS[name].help
    group, _, last = name.rpartition(" ")
    # A group's row names it once, as in `labels sample`, `sheet`.
    shortened = rf"|`{group} \w+`(, `\w+`)*, `{last}`" if group else ""
    assert re.search(rf"`{name}[ `]{shortened}", text("docs/commands.md"))


@each_page
def test_commands_in_blocks_parse(page):
    for _, block in BLOCK.findall(text(page)):
        for arguments in command_lines(block):
            command, rest = find(arguments)
            assert not isinstance(command, click.Group), arguments
            command.make_context("vaxgraph", rest)


@each_page
def test_commands_and_options_in_prose_exist(page):
    for quoted in re.findall(r"`([^`]+)`", BLOCK.sub("", text(page))):
        words = quoted.removeprefix("vaxgraph ").split()
        command, rest = find(words)
        named = set(re.findall(r"(?<!\S)--[a-z][\w-]*", quoted)) - FOREIGN_OPTIONS
        if not isinstance(command, click.Group):
            assert named <= options(command), quoted
        elif quoted.startswith("--"):
            assert named <= options(*COMMANDS.values()), quoted
        elif quoted.startswith("vaxgraph "):
            assert not rest or rest[0] == "COMMAND", quoted


@each_page
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.+)", BLOCK.sub("", text(target)), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in anchors, f"{file}#{anchor}"


def test_the_readme_lists_every_page_and_extra():
    readme, project = text("README.md"), tomllib.loads(text("pyproject.toml"))["project"]
    wanted = [f"(docs/{page.name})" for page in (ROOT / "docs").glob("*.md")]
    wanted += [f"| `{extra}` |" for extra in project["optional-dependencies"]]
    assert [each for each in wanted if each not in readme] == []


def test_the_changelog_and_the_citation_are_of_this_version():
    version = tomllib.loads(text("pyproject.toml"))["project"]["version"]
    assert re.search("^## (.+)", text("CHANGELOG.md"), re.MULTILINE)[1] == version
    assert f"\nversion: {version}\n" in text("CITATION.cff")


def test_the_architecture_shows_the_enforced_layers():
    [contract] = tomllib.loads(text("pyproject.toml"))["tool"]["importlinter"]["contracts"]
    rows = re.findall(r"^\| (`\w+/`.*?) \|", text("docs/architecture.md"), re.MULTILINE)
    assert [" | ".join(re.findall(r"\w+", row)) for row in rows] == contract["layers"]
