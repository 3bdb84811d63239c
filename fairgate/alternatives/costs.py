"""What a candidate loses in performance, with paired intervals, as both score the same rows."""

from typing import NamedTuple

import numpy as np

from fairgate.alternatives.losses import Logistic, Loss
from fairgate.alternatives.record import Estimate
from fairgate.arrays import Floats
from fairgate.metrics.estimates import quantile


class Performance(NamedTuple):
    value: float
    influence: Floats
    """How far each row moves the value."""


def performance(
    loss: Loss, target: Floats, weight: Floats, score: Floats, *, is_probability: bool
) -> dict[str, Performance]:
    if not isinstance(loss, Logistic):
        # A premium carries a loading, which is no error of prediction.
        expected = score * (weight @ target) / (weight @ score)
        return {"deviance": _mean(2 * loss.value(target, expected), weight)}
    found = {"auc": _auc(target, weight, score)}
    return found | (
        {"log_loss": _mean(loss.value(target, score), weight)} if is_probability else {}
    )


def costs(
    own: dict[str, Performance], reference: dict[str, Performance], confidence: float
) -> dict[str, Estimate]:
    """AUC lost, and the share by which a loss has grown."""
    found, z = {}, quantile(confidence)
    for name, base in reference.items():
        if name == "auc":
            value, influence = base.value - own[name].value, base.influence - own[name].influence
        else:
            value = own[name].value / base.value - 1
            influence = (own[name].influence - (1 + value) * base.influence) / base.value
        reach = z * float(np.linalg.norm(influence))
        found[name] = Estimate(value=value, low=value - reach, high=value + reach)
    return found


def _mean(values: Floats, weight: Floats) -> Performance:
    mean = float(np.average(values, weights=weight))
    return Performance(mean, weight * (values - mean) / weight.sum())


def _auc(target: Floats, weight: Floats, score: Floats) -> Performance:
    """With DeLong's placements."""
    ranks = np.unique(score, return_inverse=True)[1]
    ones, zeros = (part / part.sum() for part in (weight * target, weight * (1 - target)))
    ones_below, zeros_below = (
        (np.cumsum(tied) - tied / 2)[ranks]
        for tied in (np.bincount(ranks, ones), np.bincount(ranks, zeros))
    )
    area = float(ones @ zeros_below)
    return Performance(area, ones * (zeros_below - area) + zeros * (1 - ones_below - area))
