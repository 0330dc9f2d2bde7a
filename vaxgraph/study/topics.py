"""Fitting, reading and adopting topics."""

from vaxgraph.study.base import StudyBase


class Topics(StudyBase):
    pass
