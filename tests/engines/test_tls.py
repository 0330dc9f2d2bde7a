"""`connect` through TLS, with a proxy that ends it in front of a real server."""

import select
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import suppress

import pytest

from tests.kit import degrees, study_of, tweet
from vaxgraph.core.errors import EngineError


@pytest.fixture
def tls_port(server, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    behind = ("127.0.0.1", int(server.address.rpartition(":")[2]))

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                # A client that distrusts the certificate hangs up.
                suppress(OSError),
                context.wrap_socket(self.request, server_side=True) as client,
                socket.create_connection(behind) as plain,
            ):
                while True:
                    ready = (
                        client if client.pending() else select.select([client, plain], [], [])[0][0]
                    )
                    if not (data := ready.recv(65536)):
                        return
                    (plain if ready is client else client).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield proxy.server_address[1]
        proxy.shutdown()


def test_a_self_signed_certificate_works_only_when_asked_for(tls_port, tmp_path):
    study = study_of(tmp_path, [tweet("ann", "vaccine @bob")])
    with pytest.raises(EngineError, match="certificate"):
        study.neo4j_connect(f"bolt+s://127.0.0.1:{tls_port}")
    study.neo4j_connect(f"bolt+ssc://127.0.0.1:{tls_port}")
    assert degrees(study) == {"@ann": 1, "@bob": 1}
