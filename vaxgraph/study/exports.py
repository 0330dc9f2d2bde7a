"""Files and graphs to take away."""

from vaxgraph.study.base import StudyBase


class Exports(StudyBase):
    pass
