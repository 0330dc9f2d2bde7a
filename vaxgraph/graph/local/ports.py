"""Choose the two loopback ports that the server listens on."""

import os
import socket
from contextlib import ExitStack
from typing import NamedTuple

from vaxgraph.core.errors import EngineError

HOST = "127.0.0.1"


class Ports(NamedTuple):
    bolt: int
    http: int


USUAL = Ports(bolt=7687, http=7474)


def choose_ports(bolt: int | None, http: int | None, last: Ports) -> Ports:
    """Return the ports asked for; for the others the last used, the usual or any free one."""
    with ExitStack() as held:

        def reserve(port: int) -> int | None:
            probe = held.enter_context(socket.socket())
            if os.name == "posix":
                # As the server does, so that the connections of its last run are no obstacle.
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((HOST, port))
                probe.listen()
            except OSError:
                return None
            return int(probe.getsockname()[1])

        def first_free(*ports: int) -> int:
            if port := next(filter(None, map(reserve, ports)), None):
                return port
            raise EngineError(f"No port can be opened on {HOST}. Allow programs to listen there.")

        if bolt is not None and bolt == http:
            raise EngineError(f"Bolt and Browser cannot share port {bolt}. Choose two ports.")
        for name, port in (("Bolt", bolt), ("Browser", http)):
            if port is not None and not 0 < port < 2**16:
                raise EngineError(f"{port} is not a port. Choose one from 1024 to 65535.")
            if port is not None and not reserve(port):
                raise EngineError(
                    f"Port {port} for {name} is taken or not allowed. Stop the program that "
                    "uses it, choose another port, or name none to get a free one."
                )
        return Ports(
            bolt or first_free(last.bolt, USUAL.bolt, 0),
            http or first_free(last.http, USUAL.http, 0),
        )
