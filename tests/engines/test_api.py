"""The API on a study in Neo4j."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from tests.api.support import serving
from tests.engines.graphs import whole_graph
from tests.kit import load, printed, study_of, tweet


class Relay(socketserver.ThreadingTCPServer):
    """Stands between the API and Neo4j, so that the shared server need not die."""

    daemon_threads = True

    def __init__(self, address):
        super().__init__(("127.0.0.1", 0), None)
        self.target, self.ends, self.open = ("127.0.0.1", urlsplit(address).port), [], True
        self.address = f"bolt://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def finish_request(self, near, _):
        def pump(source, target):
            with suppress(OSError):
                while data := source.recv(2**16):
                    target.sendall(data)

        if self.open:
            self.ends.append(near)
            with socket.create_connection(self.target) as far:
                for end in (near, far):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=pump, args=[far, near], daemon=True).start()
                pump(near, far)

    @contextmanager
    def cut(self):
        self.open = False
        for end in self.ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        yield
        self.open = True

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def test_it_reads_neo4j_and_survives_its_updates_and_its_death(server, tmp_path):
    study = study_of(tmp_path, [tweet(f"fan{n}", "vaccine @hub") for n in range(3)])

    def degree(query):
        return api.rows(f"/users/hub?{query}")[0]["degree"]

    with Relay(server.address) as relay:
        study.neo4j_connect(relay.address)
        before = whole_graph(server.address, server.login)
        with serving(study) as api:
            assert api.rows("/users/hub") == printed("user", "hub", "--study", study.path)
            assert api.rows("/communities")[0]["users"] == 4
            assert whole_graph(server.address, server.login) == before
            assert not list(api.scratch.rglob("graph-*")), "Neo4j did not answer these"

            with relay.cut():
                dead = api.wait(lambda response: response.status_code == 503)
                assert relay.address in dead.json()["detail"]
                assert api.get("/users/hub").status_code == 503
            api.wait_for("current")

            # As another process leaves it, halfway through an update.
            server.run("MATCH (s:VaxgraphStudy) REMOVE s.revision")
            server.run("MATCH ()-[r:MENTIONS]->() WITH r LIMIT 1 DELETE r")
            assert degree("lang=en") == 3

            load(study, [tweet("latecomer", "vaccine @hub")])
            api.wait_for("current")
            assert degree("lang=en") == api.rows("/influencers")[0]["degree"] == 4
