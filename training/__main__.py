"""Remakes and measures the language table and the stance model: python -m training DATA"""

import argparse
from pathlib import Path

from training import check_language, language, stance

parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
parser.add_argument("data", type=Path, help="the folder that holds corpora/ and labelled/")
data = parser.parse_args().data
if not all((data / name).is_dir() for name in ("corpora", "labelled")):
    parser.error(f"{data} must hold corpora/ and labelled/; docs/models.md lists their files")

language.build()
print(check_language.measure(data))
stance.build(data)
