"""Embedding texts with a sentence encoder from a hub or a folder. It needs the extra `topics`."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vaxgraph.core.errors import InputError
from vaxgraph.core.progress import progress
from vaxgraph.nlp.stance.cleaning import lightly_cleaned
from vaxgraph.topics.recipe import DEFAULT_ENCODER

_LONGEST = 128
_TOKENS_AT_ONCE = 1024
_POOLINGS = {
    "cls_token": "cls",
    "mean_tokens": "mean",
    "max_tokens": "max",
    "lasttoken": "lasttoken",
}


def available() -> bool:
    """Say whether the libraries that run an encoder are installed."""
    return bool(find_spec("torch") and find_spec("transformers"))


def embed(texts: pl.Series, encoder: str = DEFAULT_ENCODER) -> NDArray[np.float32]:
    """Return a vector of length 1 for each text, the same whatever their order or the threads."""
    return open_encoder(encoder).embed(texts)


@lru_cache(maxsize=1)
def open_encoder(name: str) -> "Encoder":
    """Load an encoder, or raise an `InputError` that says what is missing."""
    if not available():
        raise InputError(
            "An encoder needs torch and transformers. "
            "Install the extra: pip install 'vaxgraph[topics]'."
        )
    try:
        return Encoder(name)
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        raise InputError(
            f"Cannot load the encoder {name!r}: {str(error).strip().splitlines()[0]} "
            "Name a sentence encoder on the Hugging Face hub, which needs a connection the first "
            "time, or a folder that holds one."
        ) from error


class Encoder:
    """A transformer, then the pooling and dense layers that a sentence-transformers model lists.

    Any other transformer gets the mean of its tokens.
    """

    def __init__(self, name: str) -> None:
        import transformers

        from vaxgraph.nlp.stance.encoder import best_device

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._name = name
        self._model = transformers.AutoModel.from_pretrained(name, dtype="float32")
        self._model.to(best_device()).eval()
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self._poolings, self._layers = ["mean"], []
        listed = self._file("modules.json")
        for module in json.loads(listed.read_bytes()) if listed else []:
            kind = module["type"].rpartition(".")[2]
            if kind == "Pooling":
                self._poolings = _poolings(self._settings(module["path"]))
            elif kind == "Dense":
                self._layers.append(self._dense(module["path"]))
            elif kind not in ("Transformer", "Normalize"):
                raise ValueError(f"its {kind} module is not supported.")

    def embed(self, texts: pl.Series) -> NDArray[np.float32]:
        """Return a vector of length 1 for each text. Each distinct text is read once."""
        cleaned = lightly_cleaned(texts.cast(pl.String).fill_null(""))
        distinct = cleaned.unique().sort()
        longest = min(_LONGEST, self._tokenizer.model_max_length)
        ids = self._tokenizer(distinct.to_list() or [""], truncation=True, max_length=longest)
        ids = [text or [self._tokenizer.unk_token_id or 0] for text in ids.input_ids]
        # Texts of one length go together, so that nothing is padded.
        lengths, batches = np.array([len(text) for text in ids]), []
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            batches += np.array_split(rows, -(-len(rows) * length // _TOKENS_AT_ONCE))
        vectors = []
        with progress("Encoding", int(lengths.sum())) as advance, _single_threads() as pool:
            found = pool.map(self._read, ([ids[row] for row in rows] for rows in batches))
            for rows, batch in zip(batches, found, strict=True):
                vectors.append(batch)
                advance(int(lengths[rows].sum()))
        ordered = np.concatenate(vectors)[np.argsort(np.concatenate(batches))]
        return np.asarray(ordered[distinct.search_sorted(cleaned).to_numpy()])

    def _read(self, ids: list[list[int]]) -> NDArray[np.float32]:
        import torch

        model = self._model.get_encoder() if self._model.config.is_encoder_decoder else self._model
        with torch.inference_mode():
            tokens = model(input_ids=torch.tensor(ids, device=model.device)).last_hidden_state
            pooled = {
                "cls": tokens[:, 0],
                "mean": tokens.mean(dim=1),
                "max": tokens.amax(dim=1),
                "lasttoken": tokens[:, -1],
            }
            vectors = torch.cat([pooled[name] for name in self._poolings], dim=1).cpu()
            for layer in self._layers:
                vectors = layer(vectors)
            return torch.nn.functional.normalize(vectors).numpy()

    def _file(self, path: str) -> Path | None:
        from transformers.utils import cached_file

        found = cached_file(
            self._name,
            path,
            _raise_exceptions_for_missing_entries=False,
            _raise_exceptions_for_connection_errors=False,
        )
        return Path(found) if found else None

    def _settings(self, module: str) -> Any:
        if not (found := self._file(f"{module}/config.json")):
            raise OSError(f"{module}/config.json is missing.")
        return json.loads(found.read_bytes())

    def _dense(self, module: str) -> Any:
        import torch
        from safetensors.torch import load_file

        settings = self._settings(module)
        if found := self._file(f"{module}/model.safetensors"):
            weights = load_file(found)
        elif found := self._file(f"{module}/pytorch_model.bin"):
            weights = torch.load(found, "cpu", weights_only=True)
        else:
            raise OSError(f"the weights of {module} are missing.")
        linear = torch.nn.Linear(
            settings["in_features"], settings["out_features"], settings["bias"]
        )
        linear.load_state_dict(
            {key.removeprefix("linear."): value for key, value in weights.items()}
        )
        activation = getattr(torch.nn, settings["activation_function"].rpartition(".")[2])
        return torch.nn.Sequential(linear, activation())


def _poolings(settings: dict[str, Any]) -> list[str]:
    """Read the pooling from either form of sentence-transformers' settings."""
    flags = [key.removeprefix("pooling_mode_") for key, on in settings.items() if on is True]
    named = settings.get("pooling_mode") or [
        _POOLINGS.get(flag, flag) for flag in flags if f"pooling_mode_{flag}" in settings
    ]
    names = [named] if isinstance(named, str) else list(named)
    if not names or not set(names) <= set(_POOLINGS.values()):
        raise ValueError(f"its pooling ({', '.join(names)}) is not supported.")
    return names


@contextmanager
def _single_threads() -> Iterator[ThreadPoolExecutor]:
    """Give each batch one thread: a sum that threads share depends on how many they are."""
    import torch

    threads = torch.get_num_threads()
    pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
