"""Why a request gets no rows, with its HTTP status and the parameters that are at fault."""

import re
from collections.abc import Mapping, Sequence

from vaxgraph.core.errors import InputError, NoDataError, VaxgraphError
from vaxgraph.privacy.prose import scrubbed

STATUSES = {
    401: "The server has a token, and the request lacks it.",
    404: "There is no such user.",
    409: "The study lacks what this needs, or is no longer in the `state` that was asked for.",
    422: "A parameter is unknown, missing or wrong.",
    429: "Too many different requests are waiting.",
    503: "Neo4j does not answer, or the study cannot be read now.",
}


class RefusalError(Exception):
    def __init__(self, status: int, message: str, parameters: Sequence[str] = ()) -> None:
        super().__init__(status, message, parameters)
        self.status, self.message, self.parameters = status, message, list(parameters)

    @property
    def detail(self) -> str:
        named = ", ".join(self.parameters)
        return f"{named}: {self.message}" if named else self.message


def refusal_for(error: VaxgraphError, message: str, given: Mapping[str, list[str]]) -> RefusalError:
    """`message` is the error's, as a client may read it. `given` is what the client sent."""
    if isinstance(error, InputError):
        return RefusalError(422, message, at_fault(str(error), given))
    return RefusalError(409 if isinstance(error, NoDataError) else 503, message)


def sayable(message: str, pseudonyms: bool) -> str:
    return scrubbed(message) if pseudonyms else message


def at_fault(message: str, given: Mapping[str, list[str]]) -> list[str]:
    """The parameters that a message points to by the clearest sign, or else all of them.

    >>> at_fault("'May' is not a month, such as 2021.", {"month": ["May"], "top": ["2021"]})
    ['month']
    >>> at_fault("This study has no user bob.", {"user": ["ann"], "to": ["bob"]})
    ['to']
    >>> at_fault("threshold must be above 0, not -1.0.", {"threshold": ["-1"], "top": ["1"]})
    ['threshold']
    """

    def mentioned(word: str) -> bool:
        return bool(word and re.search(rf"(?<![\w./-]){re.escape(word)}(?![.-]?\w)", message))

    def quoted(_: str, text: str) -> bool:
        return any(repr(part.strip()) in message for part in [text, *re.split("[,=]", text)])

    def repeated(name: str, text: str) -> bool:
        return mentioned(text) or mentioned("--" + name.replace("_", "-"))

    def named(name: str, _: str) -> bool:
        return mentioned(name.replace("-", "_"))

    for sign in (quoted, repeated, named):
        if found := [name for name in given if any(sign(name, text) for text in given[name])]:
            return found
    return list(given)
