"""Transformers from a hub or a folder: opening them, reading their labels, fine-tuning them."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
import polars as pl
import torch
import transformers
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, logsumexp
from transformers.utils.hub import cached_file

from vaxgraph.core.errors import InputError, require_choice
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance import encoder
from vaxgraph.nlp.stance.features import Floats
from vaxgraph.nlp.stance.fitting import one_hot
from vaxgraph.nlp.stance.guesses import guesses, leaning
from vaxgraph.nlp.stance.own.card import Stance

# "Negative" is a sentiment, and "against" does not say against what, so neither is here.
_PLAIN_LABEL = re.compile(r"(anti|pro)[-_ ]?(?:vax+|vaccine|vaccination)?|(neutral)", re.IGNORECASE)
_HUB_NAME = re.compile(r"(\w[\w.-]*(?:/\w[\w.-]*)?)(?:@(.+))?")


@dataclass(frozen=True)
class Source:
    """A folder, or a hub name with the commit that it stood for when it was found."""

    name: str
    commit: str | None = None

    @classmethod
    def find(cls, given: str) -> Self:
        """From a folder, or from NAME or NAME@REVISION on the hub."""
        folder = Path(given).expanduser()
        if (folder / transformers.CONFIG_NAME).is_file():
            return cls(str(folder.absolute()))
        if folder.exists() or not (named := _HUB_NAME.fullmatch(given)):
            raise InputError(
                f"{given} is no transformer's folder, which holds {transformers.CONFIG_NAME}. "
                "Give such a folder, or a hub name such as FacebookAI/xlm-roberta-base."
            )
        name, revision = named.groups()
        with _opening(given):
            config = cached_file(name, transformers.CONFIG_NAME, revision=revision)
        # The hub's cache keeps each commit's files in a folder of that name.
        return cls(name, Path(str(config)).parent.name)

    def __str__(self) -> str:
        return f"{self.name}@{self.commit}" if self.commit else Path(self.name).name

    def load_trained(self) -> tuple[Any, Any]:
        """Return the model and tokenizer of a classifier that is ready to use."""
        model, tokenizer, missing = self.load()
        if missing or model.config.problem_type in ("regression", "multi_label_classification"):
            raise InputError(
                f"{self.name} has no trained head that picks one class, so its labels would mean "
                f"nothing. Fine-tune it with `vaxgraph models train --base {self.name}`."
            )
        return model, tokenizer

    def load(self, **config: Any) -> tuple[Any, Any, list[str]]:
        """Return the model, its tokenizer, and the weights that had to be drawn at random."""
        where: dict[str, Any] = {"revision": self.commit, "trust_remote_code": False}
        with _opening(self.name):
            model, report = transformers.AutoModelForSequenceClassification.from_pretrained(
                self.name, dtype=torch.float32, output_loading_info=True, **where, **config
            )
            tokenizer: Any = transformers.AutoTokenizer.from_pretrained(self.name, **where)
        # Without its files a tokenizer still loads, and reads every word as unknown.
        if len(tokenizer) <= len(tokenizer.all_special_ids) + 1 or tokenizer.pad_token is None:
            raise InputError(
                f"{self.name} has no tokenizer that can pad texts. Save one beside the model, "
                "with `tokenizer.save_pretrained`."
            )
        return model.to(encoder.best_device()), tokenizer, list(report["missing_keys"])


@dataclass(frozen=True)
class Classifier:
    model: Any
    tokenizer: Any
    # The stance of each of the model's outputs.
    outputs: tuple[Stance, ...]

    def scores(self, texts: pl.Series) -> Floats:
        """Each text's log odds of each stance. Outputs with one stance are added up."""
        logits = encoder.scores(self.model, self.tokenizer, texts).astype(float)
        outputs = np.array(self.outputs)
        return np.column_stack([logsumexp(logits[:, outputs == s], axis=1) for s in STANCES])

    def save(self, folder: Path) -> None:
        with _quietly():
            self.model.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)


def open_classifier(source: Source, given: Mapping[str, str]) -> Classifier:
    """Open a trained classifier. `given` has the stance of each label that does not name one."""
    model, tokenizer = source.load_trained()
    labels = [str(label) for _, label in sorted(model.config.id2label.items())]
    for label, stance in given.items():
        require_choice("label", label, labels)
        require_choice("stance", stance, STANCES)
    outputs = [given.get(label) or _plain_stance(label) for label in labels]
    if len(labels) >= len(STANCES) and None in outputs:
        unknown = [label for label, stance in zip(labels, outputs, strict=True) if not stance]
        raise InputError(
            f"We cannot tell which stance on vaccines {source.name} means by "
            f"{', '.join(unknown)}. Look it up in the model's card, and give each as in --label "
            f"{unknown[0]}=STANCE, with anti, neutral or pro. Sentiment is not stance: fine-tune "
            "such a model with `vaxgraph models train --base`."
        )
    if set(outputs) != set(STANCES):
        raise InputError(
            f"The labels of {source.name} ({', '.join(labels)}) must cover anti, neutral and pro, "
            "or every share would be wrong. Correct --label, or fine-tune it with "
            f"`vaxgraph models train --base {source.name}`."
        )
    return Classifier(model, tokenizer, cast(tuple[Stance, ...], tuple(outputs)))


@dataclass(frozen=True)
class Tuning:
    source: Source
    epochs: int
    rate: float
    seed: int

    def fit(self, tweets: pl.DataFrame) -> Classifier:
        """Fine-tune a fresh copy, under a new head."""
        torch.manual_seed(self.seed)
        model, tokenizer, _ = self.source.load(
            id2label=dict(enumerate(STANCES)),
            label2id={name: number for number, name in enumerate(STANCES)},
            problem_type="single_label_classification",
            ignore_mismatched_sizes=True,
        )
        # An old head of three outputs would fit, with its stances in any order.
        for name, part in model.named_modules():
            if isinstance(part, torch.nn.Linear) and not name.startswith(model.base_model_prefix):
                part.reset_parameters()
        targets = one_hot(tweets["stance"])
        encoder.fine_tune(
            model,
            tokenizer,
            tweets["text"],
            targets,
            epochs=self.epochs,
            rate=self.rate,
            seed=self.seed,
        )
        return Classifier(model, tokenizer, cast(tuple[Stance, ...], STANCES))

    def __call__(self, tweets: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
        return guesses(self.fit(tweets).scores(others["text"]), label_leaning(tweets))


def label_leaning(tweets: pl.DataFrame) -> Floats:
    counts = one_hot(tweets["stance"]).sum(axis=0) + 1
    return leaning(counts / counts.sum())


def calibrated_sharpness(probabilities: Floats, stances: pl.Series) -> float:
    """Temperature scaling (Guo et al. 2017), from held-out probabilities."""
    logs, targets = np.log(probabilities.astype(float) + 1e-12), one_hot(stances)
    found = minimize_scalar(
        lambda factor: -(targets * log_softmax(factor * logs, axis=1)).sum(), bounds=(0.05, 2)
    )
    return float(found.x)


def _plain_stance(label: str) -> str | None:
    found = _PLAIN_LABEL.fullmatch(label)
    return (found[1] or found[2]).lower() if found else None


@contextmanager
def _opening(name: str) -> Iterator[None]:
    with _quietly():
        try:
            yield
        # The hub, the tokenizers and each format of weights raise errors of their own.
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise InputError(
                f"The transformer {name} cannot be opened: {cause} Check the name, your "
                "connection and its files. Code that comes with a model is never run."
            ) from None


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide the library's bars, and its reports on missing weights, which are checked here."""
    log: Any = transformers.logging
    level, bars = log.get_verbosity(), log.is_progress_bar_enabled()
    log.set_verbosity_error()
    log.disable_progress_bar()
    try:
        yield
    finally:
        log.set_verbosity(level)
        if bars:
            log.enable_progress_bar()
