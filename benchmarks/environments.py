"""An environment of its own for each peer. UV_PYTHON chooses the Python, or else it is ours."""

import os
import subprocess
import sys
from pathlib import Path

SCRIPTS = Path(__file__).with_name("peers")
# twarc needs pkg_resources, which later releases of setuptools lack.
FOR_TWARC = "setuptools<81"


def environment(home: Path, *packages: str) -> Path:
    """Install the packages unless that is done, and return the folder of their programs."""
    receipt, wanted = home / "packages.txt", "\n".join(packages)
    if not receipt.exists() or receipt.read_text() != wanted:
        python = os.environ.get("UV_PYTHON", sys.executable)
        subprocess.run(
            ["uv", "venv", "-q", "--allow-existing", "--python", python, home], check=True
        )
        # Compiled now, or the peer's first run would pay for it.
        install = ["uv", "pip", "install", "-q", "--compile-bytecode", "--python", home]
        subprocess.run([*install, *packages], check=True)
        receipt.write_text(wanted)
    return home / "bin"
