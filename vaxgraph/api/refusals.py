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
    """No word is looked up among the users: a client could then ask for any handle's pseudonym."""
    return scrubbed(message, lambda _: {}) if pseudonyms else message


def at_fault(message: str, given: Mapping[str, list[str]]) -> list[str]:
    """The parameters whose value a message quotes, or else that it mentions, or else all.

    >>> at_fault("'May' is not a month, such as 2021-06.", {"month": ["May"], "top": ["2021"]})
    ['month']
    >>> at_fault("since (2021-03-01) must precede until.", dict(since=[], until=[], top=["3"]))
    ['since', 'until']
    """

    def mentioned(word: str) -> bool:
        return bool(word and re.search(rf"(?<![\w])(?<!\w-){re.escape(word)}(?!-?\w)", message))

    def is_quoted(text: str) -> bool:
        return any(repr(part) in message for part in [text, *map(str.strip, text.split(","))])

    quoted = [name for name, texts in given.items() if any(map(is_quoted, texts))]
    named = [
        name
        for name, texts in given.items()
        if any(map(mentioned, [name.replace("_", "-"), name.replace("-", "_"), *texts]))
    ]
    return quoted or named or list(given)
