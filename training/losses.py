"""Losses for texts that have several labels, some of them rare."""

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from training.student import Loss


def cross_entropy(labels: np.ndarray) -> Loss:
    """A label's presence weighs more the rarer it is, by the root of the odds against it."""
    wanted = torch.tensor(labels, dtype=torch.float32)
    rarity = (1 / wanted.mean(dim=0) - 1).sqrt()
    return lambda scores, rows: binary_cross_entropy_with_logits(
        scores, wanted[rows], pos_weight=rarity, reduction="sum"
    )


def distribution_balanced(labels: np.ndarray) -> Loss:
    """The loss of Wu et al. (2020): re-balanced weights, and tolerance of negatives."""
    wanted = torch.tensor(labels, dtype=torch.float32)
    rarity = 1 / wanted.sum(dim=0)
    balance = 0.1 + torch.sigmoid(10 * (rarity / (wanted @ rarity)[:, None] - 0.3))
    bias = 0.05 * torch.log(len(wanted) * rarity - 1)
    scale = torch.where(wanted > 0, 1.0, 2.0)
    return lambda scores, rows: binary_cross_entropy_with_logits(
        (scores - bias) * scale[rows], wanted[rows], balance[rows] / scale[rows], reduction="sum"
    )
