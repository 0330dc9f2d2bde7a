"""A reader's first hour: the README, the tutorial and the page of commands, run in order.

What the pages say of the results is checked against the demo's planted truth.
"""

import io
import re
from contextlib import redirect_stdout
from statistics import mean

import networkx as nx
import polars as pl
import pytest

from tests.kit import printed
from tests.test_docs import BLOCK, command_lines, text
from vaxgraph.demo import SPLIT, generate

# These start servers, and have tests of their own.
SERVERS = ("serve", "neo4j")


class Reader:
    """Follows pages in one folder, and keeps each command's rows and what Python defined."""

    def __init__(self, folder):
        self.folder, self.rows, self.names, self.said = folder, {}, {}, io.StringIO()

    def follow(self, page):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.folder)
            patch.delenv("VAXGRAPH_STUDY", raising=False)
            for language, block in BLOCK.findall(text(page)):
                if language == "python":
                    with redirect_stdout(self.said):
                        exec(block, self.names)
                for line in block.splitlines() if language == "sh" else ():
                    if exported := re.fullmatch(r"export (\w+)=(\S+)", line):
                        patch.setenv(*exported.groups())
                    for arguments in command_lines(line):
                        if arguments[0] not in SERVERS:
                            self.rows[" ".join(arguments)] = printed(*arguments)
        return self

    def __getitem__(self, line):
        return pl.DataFrame(self.rows[line], infer_schema_length=None)

    def read(self, file):
        return (self.folder / file).read_text("utf-8")

    def named(self, file, demo):
        """The demo's handles and user ids that a file holds."""
        return {*demo.users["handle"], *demo.users["id"]} & set(re.findall(r"\w+", self.read(file)))


@pytest.fixture(scope="module")
def truth():
    return generate()


@pytest.fixture(scope="module")
def own():
    """The reader's own tweets."""
    return generate(800, seed=1)


@pytest.fixture(scope="module")
def readme(own, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    own.write(folder / "tweets.csv")
    (folder / "more-tweets").mkdir()
    own.users.select("handle", "kind", user_id="id").write_csv(folder / "more-tweets/users.csv")
    return Reader(folder).follow("README.md")


@pytest.fixture(scope="module")
def tutorial(readme):
    return Reader(readme.folder).follow("docs/tutorial.md")


def test_the_readme(readme, own):
    for study in ("demo-study", "study"):
        assert readme.read(f"{study}/report.html").rstrip().endswith("</html>")
    compared = readme[f"compare --split {SPLIT}"]
    assert compared.equals(readme[f"run tweets.csv more-tweets/ --split {SPLIT}"])
    assert compared["measure"].n_unique() == 5
    ranked = readme["influencers --month 2021-03 --top 40"]
    assert ranked["degree"].is_sorted(descending=True) and 10 < len(ranked) <= 40
    assert set(ranked["handle"]) <= set(own.users["handle"])
    assert pl.read_excel(readme.folder / "sample.xlsx", columns=["id"])["id"].n_unique() == 300
    assert set(readme["topics fit --lang en"]["lang"]) == {"en"}
    [written] = readme.rows["export network.gexf --pseudonyms"]
    assert len(nx.read_gexf(readme.folder / "network.gexf")) == written["users"] > 40
    assert not readme.named("network.gexf", own)


def test_the_page_of_commands(readme):
    page = Reader(readme.folder).follow("docs/commands.md")
    assert len(page.rows) > 10 and all(page.rows.values())
    assert set(page["stance --attribute kind"]["group"]) == {"personal", "organisation"}
    assert set(page["themes --stance anti"]["stance"]) == {"anti"}
    assert page.names["table"]["month"].tolist() == ["2021-03"] * 10


def test_keywords_and_topics_find_the_vaccine_tweets(tutorial, truth):
    [status] = tutorial.rows["status"]
    assert (status["tweets"], status["relevant"]) == (20_000, truth.posts["relevant"].sum())
    shares = tutorial[f"keywords --view share --split {SPLIT}"]["mean"]
    assert shares.to_list() == pytest.approx([0.7, 0.7], abs=0.02)
    assert set(tutorial["topics compare"]["method"]) == {"gsdmm", "lda"}
    unnamed = truth.posts.filter(pl.col("topic") != "everyday", relevant=False, lang="en")
    added = tutorial.names["adopted"]["added"][0]
    assert added == pytest.approx(len(unnamed), rel=0.15) and added == pytest.approx(250, rel=0.15)
    assert tutorial.said.getvalue().count("\n- ") == 10


def test_corrected_shares_hold_the_planted_ones(tutorial):
    assert tutorial["labels import truth.csv"]["labels"].to_list() == [300]
    assert "macro_f1" in tutorial["labels agreement"]["measure"]
    for side, planted in (("until", 0.29), ("since", 0.49)):
        [row] = tutorial.rows[f"stance --{side} {SPLIT} --by all"]
        assert planted - 0.2 < row["pro_low"] < planted < row["pro_high"] < planted + 0.2


def test_emotion_themes_and_classes_move_as_told(tutorial):
    for line, column in (("emotion --lang fa --by month", "happiness"), ("classes", "pro_share")):
        months = tutorial[line][column]
        assert mean(months[9:]) > max(months[:8])
    assert tutorial[f"emotion-shift --lang fa --split {SPLIT}"]["contribution"].sum() > 0
    assert len(tutorial["emotion-peaks --lang fa --by day"]) <= 1
    assert tutorial["emotion-correlation --lang fa"]["correlation"].max() < -0.8
    assert tutorial["themes --view coverage"]["share"].min() > 0.85


def test_the_network_shows_what_was_planted(tutorial, truth):
    top = tutorial["influencers --month 2021-03"]["user_id"]
    assert len(top) == 40 and top[0] in truth.users.filter("influencer")["id"]
    assert tutorial[f"compare --split {SPLIT} --check"]["ready"].all()
    compared = tutorial[f"compare --split {SPLIT}"]
    assert (compared["before"] != compared["after"]).all()
    assert compared.filter(verdict="changed")["measure"].to_list() == ["homophily"]


def test_what_is_passed_on_names_nobody(tutorial, truth):
    assert tutorial.named("demo-study/report.html", truth)
    assert not tutorial.named("shared.html", truth)
