"""`model.json`, which says what a model's folder holds and how well the model did."""

import hashlib
from pathlib import Path
from typing import Annotated, Final, Literal

import msgspec

from vaxgraph.core.errors import InputError

CARD = "model.json"
FORMAT = 1
ADAPTED: Final = "adapted"
FINE_TUNED: Final = "fine-tuned"
BROUGHT: Final = "transformer"

Stance = Literal["anti", "neutral", "pro"]
# A card may come from anyone, and these become paths.
_Code = Annotated[str, msgspec.Meta(pattern=r"\A[a-z]{2,3}\Z")]
_Inside = Annotated[str, msgspec.Meta(pattern=r"\A\w[\w.-]*(/\w[\w.-]*)*\Z")]


class Language(msgspec.Struct, frozen=True):
    accuracy: str
    macro_f1: float | None = None
    # The distinct texts that the model was fitted on.
    labels: int = 0


class Card(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    kind: Literal["adapted", "fine-tuned", "transformer"]
    # What the model was made from, with its version.
    base: str
    languages: dict[_Code, Language]
    # The digest of each file that the model needs.
    files: dict[_Inside, str] = {}
    # How it was trained, for the record.
    settings: dict[str, int | float] = {}
    # For a transformer: the stance of each output, what is added to each stance's score to pick
    # the label, and what the scores are multiplied by to give calibrated probabilities.
    outputs: tuple[Stance, ...] = ()
    leaning: tuple[float, float, float] = (0.0, 0.0, 0.0)
    sharpness: float = 1.0

    @property
    def fingerprint(self) -> str:
        """It leaves out the accuracy, so that measuring a model relabels nothing."""
        parts = self.files, sorted(self.languages), self.outputs, self.leaning, self.sharpness
        return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:16]

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self)).decode() + "\n"


class _Version(msgspec.Struct):
    format: int


def read_card(folder: Path) -> Card:
    path = folder / CARD
    try:
        stored = path.read_bytes()
        if (found := msgspec.json.decode(stored, type=_Version).format) > FORMAT:
            raise InputError(
                f"The model in {folder} has format {found}, and this vaxgraph reads up to "
                f"{FORMAT}. Upgrade vaxgraph."
            )
        return msgspec.json.decode(stored, type=Card)
    except (FileNotFoundError, msgspec.DecodeError) as error:
        raise InputError(
            f"The model in {folder} is missing or damaged ({error}). Copy its folder again, or "
            "run `vaxgraph models use default`."
        ) from None


class StoredModel:
    """The part of `StanceModel` that a card answers."""

    def __init__(self, folder: Path, card: Card) -> None:
        self.folder, self.card = folder.absolute(), card
        self.fingerprint = card.fingerprint
        self.name = f"{folder.name}@{self.fingerprint[:8]}"
        self.languages = tuple(card.languages)
        self.slow = card.kind != ADAPTED

    def describe_accuracy(self, lang: str) -> str:
        if lang in self.card.languages:
            return self.card.languages[lang].accuracy
        return f"The stance model was not trained for {lang!r} and labels no such tweet."
