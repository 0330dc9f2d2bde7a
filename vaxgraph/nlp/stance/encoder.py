"""Running and fine-tuning a transformer that classifies texts. It needs the extra of that name."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
import torch

from vaxgraph.core.progress import progress
from vaxgraph.nlp.stance.cleaning import lightly_cleaned
from vaxgraph.nlp.stance.features import Floats

LONGEST = 96
_BATCH = 32
_WARM_UP = 0.06


def best_device() -> torch.device:
    """A GPU where there is one."""
    found = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
    return found or torch.device("cpu")


def scores(model: Any, tokenizer: Any, texts: pl.Series) -> Floats:
    """Return the model's logits, a row for each text."""
    found = np.zeros((len(texts), model.config.num_labels), np.float32)
    model.eval()
    with torch.inference_mode():
        for rows, inputs in _batches(tokenizer, texts, None):
            found[rows] = model(**inputs.to(model.device)).logits.float().cpu().numpy()
    return found


def fine_tune(
    model: Any,
    tokenizer: Any,
    texts: pl.Series,
    targets: Floats,
    *,
    epochs: int,
    rate: float,
    seed: int = 0,
) -> None:
    """Fit the model's unfrozen weights to `targets`: for each text, its weight on each label."""
    torch.manual_seed(seed)
    random, steps = np.random.default_rng(seed), epochs * -(-len(texts) // _BATCH)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
    )
    wanted = torch.as_tensor(targets, dtype=torch.float32, device=model.device)
    model.train()
    with progress("Fine-tuning", steps) as advance:
        for _ in range(epochs):
            for rows, inputs in _batches(tokenizer, texts, random):
                logs = model(**inputs.to(model.device)).logits.log_softmax(dim=1)
                (-(wanted[rows] * logs).sum() / _BATCH).backward()
                torch.nn.utils.clip_grad_norm_(weights, 1.0)
                optimiser.step()
                schedule.step()
                optimiser.zero_grad()
                advance(1)


def _batches(
    tokenizer: Any, texts: pl.Series, random: np.random.Generator | None
) -> Iterator[tuple[Any, Any]]:
    """Texts of like length go together, since padding costs as much as words."""
    if texts.is_empty():
        return
    ids = tokenizer(lightly_cleaned(texts).to_list(), truncation=True, max_length=LONGEST).input_ids
    lengths = np.array([len(text) for text in ids], float)
    order = np.argsort(lengths + (random.uniform(0, 3, len(ids)) if random else 0), kind="stable")
    starts = np.arange(0, len(ids), _BATCH)
    for start in random.permutation(starts) if random else starts:
        rows = order[start : start + _BATCH]
        yield rows, tokenizer.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt")
