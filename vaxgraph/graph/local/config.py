"""The server's settings."""

import json
import re
from pathlib import Path

from vaxgraph.core.errors import EngineError
from vaxgraph.graph.local.ports import HOST, Ports

_MEGABYTE = 2**20

_FIXED = {
    "server.default_listen_address": HOST,
    "server.default_advertised_address": HOST,
    "server.https.enabled": "false",
    "dbms.security.auth_enabled": "true",
    "dbms.security.allow_csv_import_from_file_urls": "false",
    "dbms.usage_report.enabled": "false",
    "client.allow_telemetry": "false",
    "server.bolt.telemetry.enabled": "false",
    # The study is the record, so logs are needed only to recover from a crash.
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.retention_policy": "keep_none",
    "db.tx_log.rotation.size": "32m",
    "db.store.files.preallocate": "false",
    "db.checkpoint.iops.limit": "-1",
    # Otherwise every stop idles for ten seconds.
    "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
    "internal.dbms.dump_diagnostics": "false",
}


def _content_security_policy(bolt_port: int) -> str:
    """Return the header that lets Browser's page reach this server and nothing else."""
    # Browser talks Bolt over a WebSocket, after asking by HTTP whether the port is Neo4j's.
    bolt = [f"{how}://{host}:{bolt_port}" for how in ("ws", "http") for host in (HOST, "localhost")]
    return (
        "default-src 'self'; img-src 'self' data:; font-src 'self' data:; "
        "style-src 'self' 'unsafe-inline'; base-uri 'none'; object-src 'none'; "
        f"frame-ancestors 'none'; connect-src 'self' {' '.join(bolt)}"
    )


def heap_option(memory: int) -> str:
    """Give the heap a third of the memory, since one query may collect a million rows."""
    return f"-Xmx{min(max(memory // 3 // _MEGABYTE, 512), 16_384)}m"


def server_settings(ports: Ports, memory: int, style: Path | None) -> str:
    """Return the text of `neo4j.conf`."""
    settings = _FIXED | {
        "server.bolt.listen_address": f"{HOST}:{ports.bolt}",
        "server.bolt.advertised_address": f"{HOST}:{ports.bolt}",
        "server.http.listen_address": f"{HOST}:{ports.http}",
        "server.http.advertised_address": f"{HOST}:{ports.http}",
        # The cache takes memory only as it fills, so a small graph pays nothing for this.
        "server.memory.pagecache.size": f"{min(memory // 5 // _MEGABYTE, 16_384)}m",
        "dbms.security.http_static_content_security_policy_header": _content_security_policy(
            ports.bolt
        ),
    }
    # By default Browser also draws every month's ties between the nodes of a result.
    commands = [
        *([f"style {_style_as_json(style)}"] if style else []),
        "config autoComplete: false",
    ]
    settings["browser.post_connect_cmd"] = "; ".join(commands)
    lines = [f"{name}={value}".replace("\\", "\\\\") for name, value in settings.items()]
    return "\n".join(["# Written by vaxgraph at every start.", *lines, ""])


def _style_as_json(style: Path) -> str:
    # Browser cuts its start-up command at semicolons, which the JSON form of a style lacks.
    try:
        text = re.sub(r"/\*.*?\*/", "", style.read_text("utf-8-sig"), flags=re.DOTALL)
    except (OSError, ValueError) as error:
        raise EngineError(f"Cannot read {style}. Give a .grass file in UTF-8.") from error
    quoted = r"""'[^']*'|"[^"]*\""""
    rules: dict[str, dict[str, str]] = {}
    for selector, body in re.findall(rf"""([^{{}}]+)\{{((?:{quoted}|[^}}'"])*)\}}""", text):
        pairs = re.findall(rf"([\w-]+)\s*:\s*({quoted}|[^;]+)", body)
        rule = rules.setdefault(selector.strip(), {})
        rule.update({name: value.strip().strip("'\"") for name, value in pairs})
    if not rules:
        raise EngineError(f"{style} holds no style rule. Give a .grass file, as `:style` exports.")
    return json.dumps(rules)
