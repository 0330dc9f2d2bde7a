"""Summaries and factors of topics."""

from vaxgraph.study.base import StudyBase


class Summaries(StudyBase):
    pass
