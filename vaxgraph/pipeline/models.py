"""The stance models of a study, and which of them labels it."""

from vaxgraph.nlp.stance import StanceModel, default_model
from vaxgraph.pipeline.folder import StudyFolder


def active_model(folder: StudyFolder) -> StanceModel:
    """The model that labels this study. The folder need not hold a study."""
    return default_model()
