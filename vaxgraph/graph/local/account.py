"""The server's one user, and its password."""

import hashlib
import json
import os
import re
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from vaxgraph.core.errors import EngineError
from vaxgraph.graph.local.files import write_private

FIRST_USER = "neo4j"
_SHORTEST_PASSWORD = 8
_ROUNDS = 1024


@dataclass(frozen=True)
class Login:
    """A user and password, with the salted hash from which Neo4j makes its first user."""

    user: str
    password: str = field(repr=False)
    salt: str

    @property
    def digest(self) -> str:
        digest = bytes.fromhex(self.salt) + self.password.encode()
        for _ in range(_ROUNDS):
            digest = hashlib.sha256(digest).digest()
        return digest.hex()

    @property
    def initial_user(self) -> str:
        """The `auth.ini` of `neo4j-admin`, which would want the password as an argument."""
        return f"{FIRST_USER}:SHA-256,{self.digest},{self.salt},{_ROUNDS}:\n"


class Account:
    """Keeps the user name and a hash of the password, and the password itself if it is random."""

    def __init__(self, home: Path) -> None:
        self.file = home / "account.json"
        self.password_file = home / "password"

    @property
    def reset_advice(self) -> str:
        return (
            f"To get a new password and keep the graph, delete {self.file} "
            "and run `vaxgraph neo4j up`."
        )

    def create(self) -> None:
        """Choose the user and password: the environment's, or a random one."""
        user = os.environ.get("NEO4J_USERNAME") or FIRST_USER
        if not re.fullmatch(r"[\w.@-]+", user, re.ASCII):
            raise EngineError(
                "Neo4j cannot use the name in NEO4J_USERNAME. "
                "Use Latin letters, digits and any of . _ - @, or unset it."
            )
        if password := os.environ.get("NEO4J_PASSWORD"):
            if len(password) < _SHORTEST_PASSWORD:
                raise EngineError(
                    f"NEO4J_PASSWORD is too short. Use {_SHORTEST_PASSWORD} characters or more, "
                    "or unset it to get a random password."
                )
            self.password_file.unlink(missing_ok=True)
        else:
            password = secrets.token_hex(16)
            write_private(self.password_file, password + "\n")
        login = Login(user, password, secrets.token_hex(32))
        write_private(
            self.file, json.dumps({"user": user, "salt": login.salt, "digest": login.digest})
        )

    def login(self) -> Login:
        """Return the login, with whichever password at hand is the server's."""
        user, salt, digest = self._read()
        given = os.environ.get("NEO4J_PASSWORD", "")
        kept = self.password_file.read_text("utf-8").strip() if self.password_file.exists() else ""
        for password in (kept, given):
            login = Login(user, password, salt)
            if login.digest == digest:
                return login
        cause = "differs from it" if given else "is not set"
        raise EngineError(
            f"This study's Neo4j has a password that is not kept on disk, and NEO4J_PASSWORD "
            f"{cause}. Set NEO4J_PASSWORD to the one that it was first started with. "
            f"{self.reset_advice}"
        )

    def _read(self) -> tuple[str, str, str]:
        try:
            record = json.loads(self.file.read_bytes())
            return record["user"], record["salt"], record["digest"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise EngineError(f"Cannot read {self.file}. {self.reset_advice}") from error
