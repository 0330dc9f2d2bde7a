import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.kit import cli, load, records, snapshot, tweet
from tests.labels.support import draw, label, said, stored
from vaxgraph.core.errors import InputError
from vaxgraph.pipeline.chat import EndpointError, parse_answer
from vaxgraph.pipeline.labels import labelled_tweets
from vaxgraph.pipeline.stages import Pipeline

KEY = "made-up-key"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], body))
        reply = self.server.script.pop(0) if self.server.script else self.server.otherwise
        if isinstance(reply, str):
            reply = (200, {}, json.dumps({"choices": [{"message": {"content": reply}}]}))
        status, headers, text = reply
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("VAXGRAPH_API_KEY", KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.script, server.otherwise = [], [], "anti"
        server.address = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def ask(study, server, **options):
    return study.labels_ask(server.address, "m", **{"send": True, "parallel": 1} | options)


def test_it_sends_nothing_unless_told_and_then_only_what_it_said(study, server):
    text = "@sam_1 vaccine news https://t.co/abc سلام@ali_r t.me/reza Pfizer/BioNTech"
    load(study, [tweet("zed", text, "2021-06-01")])
    [id] = draw(study, 5, month="2021-06")
    command = ["labels", "ask", server.address, "--model", "m", "--study", study.path]
    preview = cli(*command).output
    assert "Nothing was sent" in preview and KEY not in preview and server.seen == []
    assert cli(*command, "--send").exit_code == 0
    [(path, key, body)] = server.seen
    instructions, text = (message["content"] for message in body["messages"])
    assert (path, key, text) == (
        "/v1/chat/completions",
        f"Bearer {KEY}",
        "@user vaccine news [link] سلام@user [link] Pfizer/BioNTech",
    )
    assert all(line in preview for line in [text, *instructions.splitlines()])
    assert id not in str(body) and "zed" not in str(body)
    assert not any(KEY.encode() in data for data in snapshot(study.path).values())


def test_its_labels_never_pass_for_peoples(study, server):
    ids, before = draw(study, 30), study.stance()
    ask(study, server, parallel=4)
    assert study.stance().equals(before)
    trusted = study.stance("all", model_labels=True)
    assert trusted["anti_corrected"][0] > 0.9 and "model's labels" in trusted["method"][0]
    assert "carry its errors" in said(trusted)
    label(study, ids[:3], stance="pro")
    assert "30 labels, 27 of them by a model" in said(study.stance("all", model_labels=True))
    tweets = labelled_tweets(Pipeline(study._folder))
    assert set(tweets.group_by("by", "stance", "sample").len().rows()) == {
        ("people", "pro", "random", 3),
        ("model", "anti", "random", 27),
    }
    assert "ali and m (a model)" in list(study.labels_agreement()["between"])
    assert records(study.labels_remove("m"))[0]["removed"] == 30
    label(study, ids)
    assert "model" not in study.stance("all", model_labels=True)["method"][0]


def test_it_outlasts_limits_and_junk_and_resumes(study, server):
    ids = draw(study, 6)
    busy = {"Retry-After": "0"}
    server.script = [
        *[(429, busy, ""), (503, busy, ""), (400, {}, "temperature is not supported"), "Pro."],
        *["Happy to help!", "neutral"],
        *["not anti", "anti or pro"],
        *[(500, busy, "")] * 6,
        (429, {"Retry-After": "3600"}, f"no quota left for {KEY}"),
    ]
    with pytest.raises(EndpointError, match=r"no quota left for \[key\].*2 labels are saved"):
        ask(study, server)
    assert stored(study) == {("m", ids[0]): "pro", ("m", ids[1]): "neutral"}
    server.seen.clear()
    [row] = records(ask(study, server))
    assert (row["labelled_before"], row["labelled_now"], len(server.seen)) == (2, 4, 4)


def test_it_stops_at_a_server_that_cannot_help(study, server):
    draw(study, 100)
    for reply, cause, most in [
        ((307, {"Location": f"{server.address}/elsewhere"}, ""), "redirects", 1),
        ((401, {}, "bad key"), "VAXGRAPH_API_KEY", 1),
        ((404, {}, "no such model"), "--model", 1),
        ((200, {}, "<html>a login page</html>"), "No answer .* was a stance.*login page", 50),
    ]:
        server.seen, server.otherwise = [], reply
        with pytest.raises(EndpointError, match=cause):
            ask(study, server)
        assert len(server.seen) <= most
    assert stored(study) == {}


def test_addresses_that_would_expose_a_key_are_refused_before_any_request(study, server):
    for address, cause in [
        ("http://models.invalid/v1", "unencrypted"),
        (server.address.replace("//", "//me:secret@"), "login out of the address"),
        (server.address.removeprefix("http://"), "Give the address as"),
    ]:
        with pytest.raises(InputError, match=cause):
            study.labels_ask(address, "m")


@pytest.mark.parametrize(
    "answer, stance",
    [
        ("**Anti-vaccine**\n\nIt does not sound pro.", "anti"),
        ('```json\n{\n"stance": "neutral"\n}\n```', "neutral"),
        ("It is not anti.\nFinal answer: PRO", "pro"),
        ("<think>\nanti", None),
        ("anti\npro", None),
        ("probably", None),
        ("", None),
    ],
)
def test_only_a_clear_answer_is_a_label(answer, stance):
    assert parse_answer(answer) == stance
