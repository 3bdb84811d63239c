"""Measures of how predictions differ between groups, with their exact gradients."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import expit, logit

from fairgate.alternatives.rows import group_codes, numbers, weights
from fairgate.arrays import Floats
from fairgate.errors import DataError

# A smaller group counts in proportion to its size, since its mean is largely noise.
_FULL_SHARE = 0.05
_KNOTS = [0.2, 0.4, 0.6, 0.8]
_RIDGE = 0.05


class Penalty(ABC):
    """A function of every row's prediction: a probability, or a price per unit of exposure."""

    @abstractmethod
    def value(self, prediction: ArrayLike) -> float:
        """Near 0 when the groups are treated alike."""

    @abstractmethod
    def gradient(self, prediction: ArrayLike) -> Floats:
        """Of `value`, with one entry for each row."""

    def curvature(self, prediction: Floats) -> Floats | float:
        """About the most that a row's gradient grows per unit, if its whole group moves with it."""
        return 0


class Sum(Penalty):
    def __init__(self, parts: Sequence[Penalty]) -> None:
        self._parts = parts

    def value(self, prediction: ArrayLike) -> float:
        return sum(part.value(prediction) for part in self._parts)

    def gradient(self, prediction: ArrayLike) -> Floats:
        return np.asarray(sum(part.gradient(prediction) for part in self._parts))

    def curvature(self, prediction: Floats) -> Floats:
        return np.asarray(sum(part.curvature(prediction) for part in self._parts))


class GroupPenalty(Penalty):
    """The mean, over groups, of the squared gap between a group's mean and the book's."""

    def __init__(self, groups: ArrayLike, *, weight: ArrayLike | None = None) -> None:
        self._codes = group_codes(groups)
        weight = weights(weight, len(self._codes))
        self._weight = weight / weight.sum()
        share = np.bincount(self._codes, self._weight)
        self._importance = np.minimum(share, _FULL_SHARE) / np.minimum(share, _FULL_SHARE).sum()
        self._share = np.where(share > 0, share, 1)
        self._curvature: Floats = 2 * self._weight * (self._importance / self._share)[self._codes]

    def value(self, prediction: ArrayLike) -> float:
        return float(self._importance @ self._gaps(self._checked(prediction)) ** 2)

    def gradient(self, prediction: ArrayLike) -> Floats:
        pull = 2 * self._importance * self._gaps(self._checked(prediction))
        return np.asarray(self._weight * (pull / self._share - pull.sum())[self._codes])

    def curvature(self, prediction: Floats) -> Floats:
        return self._curvature

    def _checked(self, prediction: ArrayLike) -> Floats:
        return numbers(prediction, "prediction", len(self._codes))

    def _gaps(self, values: Floats) -> Floats:
        totals = np.bincount(self._codes, self._weight * values)
        return np.asarray(totals / self._share - totals.sum())


class ApprovalPenalty(GroupPenalty):
    """The same for approval rates, which spends accuracy only on rows whose decision could change.

    The cut-off is blurred over `width`, so that it has a slope. It moves to keep `approval_rate`
    of the rows below it, or else a model could close every gap by approving everyone.
    """

    def __init__(
        self,
        groups: ArrayLike,
        *,
        approval_rate: float,
        width: float,
        weight: ArrayLike | None = None,
    ) -> None:
        super().__init__(groups, weight=weight)
        if not (0 < approval_rate < 1 and width > 0):
            raise DataError(
                f"`approval_rate` is {approval_rate} and `width` is {width}. Give a rate between 0 "
                "and 1, and a width above 0 in the prediction's units."
            )
        self._rate, self._width = approval_rate, width

    def value(self, prediction: ArrayLike) -> float:
        return super().value(self._declined(prediction))

    def gradient(self, prediction: ArrayLike) -> Floats:
        declined = self._declined(prediction)
        slope = declined * (1 - declined) / self._width
        pull, near = super().gradient(declined) * slope, self._weight * slope
        return np.asarray(pull - near * (pull.sum() / (near.sum() or 1)))

    def curvature(self, prediction: Floats) -> Floats:
        declined = self._declined(prediction)
        return self._curvature * (declined * (1 - declined) / self._width) ** 2

    def _declined(self, prediction: ArrayLike) -> Floats:
        places = self._checked(prediction) / self._width
        reach = abs(logit(self._rate)) + 1
        cut_off = brentq(
            lambda at: self._weight @ expit(at - places) - self._rate,
            places.min() - reach,
            places.max() + reach,
        )
        return np.asarray(expit(places - cut_off))


class Adversary(GroupPenalty):
    """How well the group can be told from the prediction, by a model refitted at every call.

    That model is a ridge regression of membership on smooth steps, placed at the fifths of
    `typical` predictions. Since it is fitted to its optimum, its own change adds no gradient.
    """

    def __init__(
        self, groups: ArrayLike, *, typical: ArrayLike, weight: ArrayLike | None = None
    ) -> None:
        super().__init__(groups, weight=weight)
        typical = numbers(typical, "typical")
        self._knots = np.quantile(typical, _KNOTS)[:, None]
        self._width = float(np.ptp(self._knots) / 2 or typical.std())
        if not self._width:
            raise DataError("`typical` is one number in every row. Give a plain model's scores.")

    def value(self, prediction: ArrayLike) -> float:
        _, _, gaps, coefficients = self._refit(prediction)
        return float((gaps * coefficients).sum(axis=0) @ self._importance)

    def gradient(self, prediction: ArrayLike) -> Floats:
        centred, slopes, _, coefficients = self._refit(prediction)
        weighted = coefficients * self._importance
        truth = (weighted / self._share - weighted.sum(axis=1, keepdims=True))[:, self._codes]
        guess = weighted @ coefficients.T @ centred
        return np.asarray(2 * self._weight * ((truth - guess) * slopes).sum(axis=0))

    def curvature(self, prediction: Floats) -> Floats:
        return self._curvature / self._width**2

    def _refit(self, prediction: ArrayLike) -> tuple[Floats, Floats, Floats, Floats]:
        steps = np.tanh((self._checked(prediction) - self._knots) / self._width)
        centred = steps - (steps @ self._weight)[:, None]
        gaps = np.array([self._gaps(step) for step in steps])
        spread = (centred * self._weight) @ centred.T + _RIDGE * np.eye(len(steps))
        coefficients = np.asarray(np.linalg.solve(spread, gaps), np.float64)
        return centred, (1 - steps**2) / self._width, gaps, coefficients
