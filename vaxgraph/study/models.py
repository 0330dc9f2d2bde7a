"""Training, comparing and choosing stance models."""

from vaxgraph.study.base import StudyBase


class Models(StudyBase):
    pass
