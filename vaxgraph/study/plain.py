"""A study for the command line and the API."""

from typing import Any

from vaxgraph.core.result import Result
from vaxgraph.study import Study


class PlainStudy(Study):
    """Hands over results as they are: importing pandas would take longer than most commands."""

    def _present(self, result: Result) -> Any:
        return result
