"""Errors that a user can act on. Each message names the cause and the fix."""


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
