"""Packing a step of annotation for machines that cannot see the study's folder."""

import io
from pathlib import Path

import cloudpickle

from vaxgraph.nlp.stance.own.card import StoredModel
from vaxgraph.pipeline.versions import PACKAGE


def pack(step: object) -> tuple[bytes, dict[str, Path]]:
    """Return the pickled step, and the files that must go with it, by their names on a worker."""
    packed = io.BytesIO()
    packer = _Packer(packed)
    packer.dump(step)
    return packed.getvalue(), packer.files


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Word lists travel compiled, but a model opens its files late, and holds only their path."""

    def __init__(self, into: io.BytesIO) -> None:
        super().__init__(into)
        self.files: dict[str, Path] = {}
        self._models: set[Path] = set()

    def persistent_id(self, value: object) -> tuple[str, str] | None:
        if isinstance(value, StoredModel):
            folder = value.folder
            self._models.add(folder)
            # The card leaves out the ids of the tweets that the model was trained on.
            self.files |= {f"{folder.name}/{name}": folder / name for name in value.card.files}
        elif isinstance(value, Path):
            if value in self._models:
                return "sent", value.name
            if value.is_relative_to(PACKAGE):
                return "package", value.relative_to(PACKAGE).as_posix()
        return None
