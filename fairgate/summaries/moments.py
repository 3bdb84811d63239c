"""Weighted moments of a quantity by group: all that means need."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fairgate.arrays import Array, Floats
from fairgate.summaries.batch import Batch
from fairgate.summaries.summaries import Summaries

Quantity = Callable[[Batch], tuple[Floats, Floats]]
"""Gives each row's value and weight. A row of weight 0 is left out."""


@dataclass(frozen=True)
class Moments:
    rows: Floats
    weight: Floats
    effective_rows: Floats
    """Kish's: the number of equally weighted rows that would tell as much."""
    mean: Floats
    variance: Floats
    third: Floats
    fourth: Floats
    variance_of_mean: Floats
    """The sandwich estimate, with no correction for small groups."""


def moments(summaries: Summaries, quantity: Quantity) -> Moments:
    """Use it through `summaries.shared`. Two passes, since raw powers lose precision."""

    def totals(batch: Batch) -> list[Array]:
        value, weight = quantity(batch)
        return [
            batch.sum_by_group(term) for term in (weight > 0, weight, weight**2, weight * value)
        ]

    rows, weight, squares, total = summaries.total(totals)
    mean = total / weight

    def deviations(batch: Batch) -> list[Array]:
        value, weight = quantity(batch)
        deviation = value - mean[batch.group]
        second = weight * deviation**2
        terms = (second, second * deviation, second * deviation**2, second * weight)
        return [batch.sum_by_group(term) for term in terms]

    second, third, fourth, sandwich = summaries.total(deviations)
    return Moments(
        rows=rows,
        weight=weight,
        effective_rows=np.nan_to_num(weight**2 / squares),
        mean=mean,
        variance=second / weight,
        third=third / weight,
        fourth=fourth / weight,
        variance_of_mean=sandwich / weight**2,
    )
