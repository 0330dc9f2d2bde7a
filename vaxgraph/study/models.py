"""Training, comparing and choosing stance models."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vaxgraph.core.vocabulary import EPOCHS, FOLDS, RATE
from vaxgraph.pipeline import model_choice
from vaxgraph.study.base import StudyBase

if TYPE_CHECKING:
    import pandas as pd

_Place = str | os.PathLike[str]


class Models(StudyBase):
    def models_train(
        self,
        name: str | None = None,
        *,
        base: _Place | None = None,
        leave_out: int | Sequence[int] = (),
        folds: int = FOLDS,
        seed: int = 0,
        epochs: int = EPOCHS,
        rate: float = RATE,
    ) -> pd.DataFrame:
        """Fit the default model, or the transformer `base`, to the study's labels, and store it.

        Return its cross-validated accuracy beside the default's. `models_use` switches to it.
        """
        from vaxgraph.pipeline.model_training import Schedule, train

        start = None if base is None else os.fspath(base)
        schedule = Schedule(folds, seed, epochs, rate)
        return self._present(train(self._folder, name, start, _several(leave_out), schedule))

    def models_use(
        self,
        model: _Place,
        *,
        name: str | None = None,
        lang: str | Sequence[str] = (),
        labels: Mapping[str, str] | None = None,
    ) -> pd.DataFrame:
        """Label the study with a stored model, a model's folder, a hub name or "default"."""
        return self._present(
            model_choice.use(self._folder, os.fspath(model), name, _several(lang), labels or {})
        )

    def models_list(self) -> pd.DataFrame:
        """The study's stance models, with a row for each language."""
        return self._present(model_choice.list_models(self._folder))

    def models_remove(self, name: str) -> pd.DataFrame:
        """Delete a stored model that is not in use."""
        return self._present(model_choice.remove_model(self._folder, name))

    def models_compare(
        self,
        models: str | Sequence[str] = (),
        *,
        transformers: _Place | Sequence[_Place] = (),
        vectors: _Place | None = None,
        variants: bool = False,
        lang: str | None = None,
        view: str = "summary",
        folds: int = FOLDS,
        seed: int = 0,
        epochs: int = EPOCHS,
        rate: float = RATE,
    ) -> pd.DataFrame:
        """Cross-validate classifiers on the study's labels, all on the same folds."""
        from vaxgraph.pipeline.model_comparison import Comparison, compare
        from vaxgraph.pipeline.model_training import Schedule

        asked = Comparison(
            _several(models),
            [os.fspath(place) for place in _several(transformers)],
            None if vectors is None else Path(vectors).expanduser(),
            variants,
            lang,
            Schedule(folds, seed, epochs, rate),
        )
        return self._present(compare(self._folder, asked, view))


def _several(given: object) -> Sequence[Any]:
    return given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
