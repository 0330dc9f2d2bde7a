"""Generated Persian and English studies with planted truth."""

from vaxgraph.demo.generator import Demo, generate
from vaxgraph.demo.timeline import SPLIT

__all__ = ["SPLIT", "Demo", "generate"]
