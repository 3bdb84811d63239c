"""Metrics of the mean score, and of its mean squared error."""

from typing import Any

import numpy as np

from fairgate.arrays import Floats, Ints
from fairgate.errors import DataError
from fairgate.metrics.estimates import Interval, Measurement
from fairgate.metrics.gaps import DIFFERENCE, NEGATIVE_MEAN, RATIO, Gap
from fairgate.metrics.means import Means
from fairgate.summaries.batch import Batch
from fairgate.summaries.moments import Moments, moments
from fairgate.summaries.summaries import Summaries


def mean_score_difference(summaries: Summaries, _: Any) -> Measurement:
    return Measurement([Gap(_mean_scores(summaries), DIFFERENCE)])


def mean_score_ratio(summaries: Summaries, _: Any) -> Measurement:
    means = _mean_scores(summaries)
    return Measurement([Gap(means, RATIO)], obstacle=negative_means(means))


def standardized_mean_difference(summaries: Summaries, _: Any) -> Measurement:
    return Measurement([_Standardized(_mean_scores(summaries), DIFFERENCE)])


def brier(summaries: Summaries, _: Any) -> Measurement:
    errors = summaries.shared(moments, _squared_error)
    return Measurement([MeanLoss(errors, summaries, highest=1)])


def negative_means(*samples: Means) -> str | None:
    if any((means.moments.mean < 0).any() for means in samples):
        return NEGATIVE_MEAN
    return None


def _mean_scores(summaries: Summaries) -> Means:
    return Means(summaries.shared(moments, _score), "the mean score")


def _score(batch: Batch) -> tuple[Floats, Floats]:
    return batch.score, batch.weight * batch.exposure


class _Standardized(Gap):
    """The gap in means over the two groups' pooled standard deviation (Cohen's d)."""

    sample: Means

    def interval(self, group: Ints, reference: Ints, z: float) -> Interval:
        deviation, relative_error = self._pooled(group, reference)
        value, low, high = (end / deviation for end in super().interval(group, reference, z))
        spread = z * value * relative_error
        return Interval(
            value, value - np.hypot(value - low, spread), value + np.hypot(high - value, spread)
        )

    def interval_at_parity(self, largest: int, z: float) -> Interval:
        deviation = np.sqrt(self.sample.moments.variance[largest])
        return Interval(*(end / deviation for end in super().interval_at_parity(largest, z)))

    def details(self, group: int, reference: int) -> dict[str, Any]:
        deviation = float(self._pooled(np.array(group), np.array(reference))[0])
        return super().details(group, reference) | {"pooled_standard_deviation": deviation}

    def _pooled(self, group: Ints, reference: Ints) -> tuple[Floats, Floats]:
        """The pooled standard deviation, and its own standard error as a share of it."""
        sums = self.sample.moments
        weight = sums.weight[group] + sums.weight[reference]
        shares = [(each, sums.weight[each] / weight) for each in (group, reference)]
        variance = sum(share * sums.variance[each] for each, share in shares)
        noise = np.maximum(sums.fourth - sums.variance**2, 0) / sums.effective_rows
        error = np.sqrt(sum(share**2 * noise[each] for each, share in shares))
        rows = sums.rows[group] + sums.rows[reference]
        return np.sqrt(variance * rows / (rows - 2)), error / (2 * variance)


class MeanLoss(Means):
    """The mean of an error that only rows with an outcome have."""

    def __init__(self, losses: Moments, summaries: Summaries, *, highest: float) -> None:
        super().__init__(losses, "")
        self._highest = highest
        self._unobserved = summaries.groups.rows - self.rows

    def interval(self, z: float) -> Interval:
        return Interval(*(np.clip(end, 0, self._highest) for end in super().interval(z)))

    def details(self, group: int) -> dict[str, Any]:
        return super().details(group) | {"unobserved": int(self._unobserved[group])}

    def describe(self, group: int) -> str:
        return "only rows with an outcome count" if self._unobserved[group] else ""


def _squared_error(batch: Batch) -> tuple[Floats, Floats]:
    assert batch.policy.score
    chance = batch.take(batch.book.roles["score"])
    if ((chance < 0) | (chance > 1)).any():
        raise DataError(
            f"{batch.book.dataset.name}: brier needs probabilities, and some scores lie outside "
            "0 to 1. Use auc for points or prices."
        )
    of_adverse = chance if batch.policy.score.higher_is == "worse" else 1 - chance
    return np.nan_to_num((of_adverse - batch.outcome) ** 2), batch.weight * ~np.isnan(batch.outcome)
