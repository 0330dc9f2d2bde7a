"""The user's own stance labels."""

from vaxgraph.study.base import StudyBase


class Labels(StudyBase):
    pass
