"""Errors that a user can act on. Each message names the cause and the fix."""

from collections.abc import Sequence


class VaxgraphError(Exception):
    """Base of every error that the command line prints without a traceback."""


class InputError(VaxgraphError):
    """A file, option or setting cannot be used as given."""


class UnknownFormatError(InputError):
    """A file holds neither posts nor users in any layout that we know."""


class StudyError(VaxgraphError):
    """The study folder is missing, damaged or of a newer format."""


class BusyError(StudyError):
    """Another process is writing to the study."""


class NoDataError(VaxgraphError):
    """The study lacks what an analysis needs."""


class EngineError(VaxgraphError):
    """The graph database cannot be started, reached or used."""


def require_choice(name: str, value: object, choices: Sequence[str]) -> None:
    """Refuse a value that is not among the choices."""
    if value not in choices:
        raise InputError(f"There is no {name} {value!r}. Choose from: {', '.join(choices)}.")


def require_positive(name: str, value: int | None) -> None:
    """Refuse a count below one."""
    if value is not None and value < 1:
        raise InputError(f"{name} must be 1 or more, not {value}.")


def require_seed(seed: int) -> None:
    """Refuse a seed that NumPy would."""
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give a whole number from 0 up.")
