import json
import os
import random
import re
import subprocess
import sys
from dataclasses import replace
from datetime import date
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from tests.report.samples import INFLUENCERS, handle, make_findings, network, user_id
from vaxgraph.core.colours import COLOURS
from vaxgraph.core.result import Result
from vaxgraph.report import network as drawing
from vaxgraph.report.page import render


def figures(page):
    return json.loads(re.search(r'id="figures">(.*?)</script>', page)[1])


def shuffled(table):
    return table.sample(fraction=1, shuffle=True, seed=1)


def test_it_names_the_influencers_and_nobody_else():
    page = render(make_findings())
    for number in range(4, 60):
        assert (handle(number) in page) == (number < INFLUENCERS)
        assert user_id(number) not in page
    assert f"user {user_id(3)}" in page
    assert page.index("This report names people") < page.index("<main>")


def test_without_influencers_the_networks_name_nobody():
    page = render(replace(make_findings(), influencers=None))
    assert not re.search(r"first_voice|person\d+x|77\d{6}55\b", page[: page.index("<script>")])
    assert "names people" not in page


def test_another_process_renders_the_same_bytes():
    code = (
        "import sys; from tests.report.samples import make_findings; "
        "from vaxgraph.report.page import render;"
        "sys.stdout.buffer.write(render(make_findings()).encode())"
    )
    there = subprocess.check_output(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[2],
        env={**os.environ, "PYTHONHASHSEED": "5"},
    )
    state = random.getstate()
    assert (render(make_findings()).encode() == there) is True
    assert random.getstate() == state


def test_the_order_of_rows_changes_nothing():
    findings = make_findings()
    results = {name: getattr(findings, name) for name in ("stance", "classes", "influencers")}
    other = replace(
        findings,
        **{name: replace(result, table=shuffled(result.table)) for name, result in results.items()},
        networks=tuple(
            replace(n, users=shuffled(n.users), ties=shuffled(n.ties)) for n in findings.networks
        ),
    )
    assert (render(other) == render(findings)) is True


def test_a_month_without_data_is_a_gap_and_a_thin_month_is_not_joined():
    drawn = figures(render(make_findings()))
    line, points = (trace for trace in drawn["stance"]["data"] if trace["name"] == "pro")
    assert points["y"] == [0.5, 0.5, None, 0.5, 0.5]
    assert line["y"] == [0.5, 0.5, None, None, 0.5]
    assert all(t["y"][2] is None for t in drawn["stance"]["data"] + drawn["classes"]["data"])


def test_the_split_falls_inside_its_solar_hijri_month():
    findings = make_findings((60, 60, 60))
    table = findings.stance.table.with_columns(
        period=pl.Series(["1399-10", "1399-11", "1399-12"]),
        start=pl.Series([date(2020, 12, 21), date(2021, 1, 20), date(2021, 2, 19)]),
    )
    solar = replace(findings, stance=Result(table), split="1399-11-21", split_day=date(2021, 2, 9))
    layout = figures(render(solar))["stance"]["layout"]
    # The second month begins at 0.5, and 20 of its 30 days have passed.
    assert layout["shapes"][0]["x0"] == pytest.approx(0.5 + 20 / 30)
    assert "1399-11-21" in layout["annotations"][0]["text"]


def test_a_large_study_stays_under_eight_megabytes():
    findings = make_findings([900] * 140, users=3000, ties=60_000)
    dense = replace(findings, networks=(findings.networks[0], network(350, 40_000)))
    page = render(dense)
    assert len(page.encode()) < 8_000_000
    assert page.count("Only the most active users and strongest ties are drawn") == 2
    assert "60,000" in page


def test_every_tied_pair_is_a_line_between_its_users():
    period = network(30, 80)
    names = {user: user for user in period.users["user_id"]}
    *lines, dots = drawing.draw_network(period, names).figure["data"]
    at = {
        (x, y): re.search(r"\d{10}", label)[0]
        for x, y, label in zip(dots["x"], dots["y"], dots["hovertext"], strict=True)
    }
    drawn = [
        frozenset(at[trace["x"][i + end], trace["y"][i + end]] for end in (0, 1))
        for trace in lines
        for i in range(0, len(trace["x"]), 3)
    ]
    tied = {frozenset(pair) for pair in period.ties.select("source", "target").rows()}
    assert set(drawn) == tied
    assert len(drawn) == len(tied)


# Machado, Oliveira and Fernandes (2009), full severity, on linear RGB.
VISION = {
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
RGB_TO_XYZ = np.array(
    [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
)


def cielab(colour, vision):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    xyz = RGB_TO_XYZ @ np.clip(VISION[vision] @ linear, 0, 1) / RGB_TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISION)
def test_colour_blind_readers_can_tell_the_classes_apart(vision):
    for first, second in combinations(COLOURS.values(), 2):
        assert np.linalg.norm(cielab(first, vision) - cielab(second, vision)) > 20, (first, second)
