"""The compose file, as Compose itself reads it. No container is started."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from unittest.mock import Mock

import pytest

from vaxgraph.cli import main
from vaxgraph.graph.local.config import server_settings
from vaxgraph.graph.local.distribution import NEO4J_VERSION
from vaxgraph.graph.local.ports import USUAL
from vaxgraph.pipeline import neo4j_engine
from vaxgraph.pipeline.engines import Neo4jChoice

FILE = Path(__file__).parents[1] / "docker-compose.yml"
PASSWORD = "a password of ours"


@pytest.fixture(scope="module")
def read_config():
    for program, *words in (["docker-compose"], ["docker", "compose"]):
        command = [shutil.which(program), *words]
        if command[0] and not subprocess.run([*command, "version"], capture_output=True).returncode:
            break
    else:
        pytest.skip("needs Docker Compose")
    command += ["--file", FILE, "--env-file", os.devnull, "config", "--format", "json"]
    ours = ("NEO4J_", "VAXGRAPH_", "COMPOSE_")
    clean = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return lambda **more: subprocess.run(command, env=clean | more, capture_output=True, text=True)


@pytest.fixture(scope="module")
def config(read_config):
    return json.loads(read_config(NEO4J_PASSWORD=PASSWORD).stdout)


@pytest.fixture
def service(config):
    return config["services"]["neo4j"]


@pytest.mark.parametrize("environment", [{}, {"NEO4J_PASSWORD": ""}])
def test_it_refuses_to_start_without_a_password(read_config, environment):
    answer = read_config(**environment)
    assert answer.returncode != 0
    assert "Set NEO4J_PASSWORD" in answer.stderr


def test_the_password_goes_only_where_the_image_reads_it(config, service):
    assert service["environment"]["NEO4J_AUTH"] == f"neo4j/{PASSWORD}"
    assert json.dumps(config).count(PASSWORD) == 1
    assert "NEO4J_AUTH" not in json.dumps(service["healthcheck"])


def test_ports_are_on_loopback(service):
    published = {(each["host_ip"], each["published"], each["target"]) for each in service["ports"]}
    assert published == {("127.0.0.1", "7474", 7474), ("127.0.0.1", "7687", 7687)}


def test_data_is_in_a_named_volume(config, service):
    (volume,) = service["volumes"]
    assert (volume["type"], volume["target"]) == ("volume", "/data")
    assert volume["source"] in config["volumes"]


def test_it_is_the_release_and_the_settings_that_the_local_server_is_tested_with(service):
    assert service["image"] == f"neo4j:{NEO4J_VERSION.rpartition('.')[0]}-community"
    # The image's rule: one underscore is a dot, and two are an underscore.
    settings = {
        name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_"): value
        for name, value in service["environment"].items()
        if name != "NEO4J_AUTH" and "_memory_" not in name
    }
    local = server_settings(USUAL, memory=2**33, style=None).splitlines()
    assert {f"{name}={value}" for name, value in settings.items()} <= set(local)
    assert settings["dbms.usage_report.enabled"] == settings["client.allow_telemetry"] == "false"
    assert "dbms.security.http_static_content_security_policy_header" in settings


@pytest.fixture(scope="module")
def api(read_config):
    answer = read_config(NEO4J_PASSWORD=PASSWORD, VAXGRAPH_TOKEN="ours", COMPOSE_PROFILES="api")
    return json.loads(answer.stdout)["services"]["api"]


def test_the_api_starts_only_when_asked_and_cannot_write_to_the_study(config, api):
    assert list(config["services"]) == ["neo4j"]
    (study,) = api["volumes"]
    assert (study["source"], study["read_only"]) == (str(FILE.with_name("study")), True)
    assert [each["host_ip"] for each in api["ports"]] == ["127.0.0.1"]
    assert api["environment"]["VAXGRAPH_TOKEN"] == "ours"


def test_the_image_serves_that_study_on_that_port_and_not_as_root(api):
    lines = dict(re.findall(r"^([A-Z]+) (.*)", FILE.with_name("Dockerfile").read_text(), re.M))
    _, command, *arguments = json.loads(lines["ENTRYPOINT"])
    options = main.commands[command].make_context(command, arguments).params
    assert options["port"] == api["ports"][0]["target"]
    assert lines["ENV"] == f"VAXGRAPH_STUDY={api['volumes'][0]['target']}"
    assert lines["USER"] == api["user"] == "1000"


@pytest.mark.parametrize(
    ("stored", "used"),
    [("bolt://127.0.0.1:7687", "bolt://neo4j:7687"), ("bolt://localhost.example:1",) * 2],
)
def test_in_its_container_the_api_finds_the_other_one(api, monkeypatch, stored, used):
    monkeypatch.setenv("VAXGRAPH_NEO4J_HOST", api["environment"]["VAXGRAPH_NEO4J_HOST"])
    monkeypatch.setattr(neo4j_engine, "Connection", connection := Mock())
    with neo4j_engine.open_engine(None, Neo4jChoice("own", stored)):
        assert connection.call_args.args[0] == used
