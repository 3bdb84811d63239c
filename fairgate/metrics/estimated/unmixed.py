"""From sums by true group to each group's level."""

from dataclasses import dataclass

import numpy as np

from fairgate.arrays import Bools, Floats

_RIDGE = 1e-12
_SETTLED = 1e-10
_MOST_ROUNDS = 400


@dataclass(frozen=True)
class Unmixed:
    """Indexed by replicate, cell, true group and stratum."""

    numerator: Floats
    denominator: Floats
    crossed: Floats | None = None
    """If given, numerators are still by label, and this is each group's part in each label."""

    def levels(self, strata: Bools, *, at_equal_score: bool) -> tuple[Floats, Floats]:
        """Each group's level over some strata, and the denominator that it rests on.

        At equal score, a rate for each stratum and a level for each group are fitted in turn,
        which is the Poisson model with both as factors. Groups that share no scores never settle.
        """
        numerator, denominator = self.numerator[..., strata], self.denominator[..., strata]
        crossed = None if self.crossed is None else self.crossed[..., strata, :]
        by_group, by_stratum = numerator.sum(axis=-1), np.nansum(numerator, axis=(1, 2))
        known = np.nan_to_num(denominator)
        rates, level = np.ones_like(by_stratum), np.ones_like(by_group)
        for _ in range(_MOST_ROUNDS):
            if at_equal_score:
                expected = np.einsum("rcks,rck->rs", known, np.where(np.isfinite(level), level, 1))
                rates = np.divide(by_stratum, expected, np.zeros_like(rates), where=expected > 0)
            last, base = level, np.einsum("rcks,rs->rck", denominator, rates)
            if crossed is None:
                level = by_group / np.where(base > 0, base, np.nan)
            else:
                parts = (rates[:, None, None, None] @ crossed)[..., 0, :]
                level = solve(parts, by_group[..., None])[..., 0]
            is_moving = np.abs(level - last) > _SETTLED * (1 + np.abs(level))
            if not (at_equal_score and is_moving.any()):
                return level, base
        return np.where(is_moving, np.nan, level), base


def solve(matrices: Floats, targets: Floats) -> Floats:
    """Normal equations, with NaN for each unknown that they leave open."""
    identity = np.eye(matrices.shape[-1])
    size = np.abs(matrices).sum(axis=(-1, -2), keepdims=True)
    ridge = _RIDGE * np.where(size > 0, size, 1)
    inverse = np.linalg.inv(matrices + ridge * identity)
    is_open = np.abs(ridge * inverse * identity).sum(axis=-1, keepdims=True) > 1e-3
    return np.where(is_open, np.nan, inverse @ targets)
