"""What can be done before or after training, with any learner."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from fairgate.alternatives.rows import group_codes, numbers, weights
from fairgate.arrays import Bools, Floats
from fairgate.errors import DataError

Label = TypeVar("Label")


def reweighing_weights(
    groups: ArrayLike, outcome: ArrayLike, *, weight: ArrayLike | None = None
) -> Floats:
    """`weight` times P(group) P(outcome) / P(group, outcome), for an outcome of labels."""
    group = group_codes(groups)
    label, weight = group_codes(outcome, "outcome", len(group)), weights(weight, len(group))
    cell = group_codes(group * (label.max() + 1) + label)
    of_group, of_label, of_cell = (np.bincount(each, weight)[each] for each in (group, label, cell))
    expected = weight * of_group * of_label / weight.sum()
    return np.asarray(expected / np.where(weight > 0, of_cell, 1))


def reject_option(
    score: ArrayLike, disadvantaged: ArrayLike, *, cut_off: float, width: float
) -> Bools:
    """Who is approved, where higher scores are worse.

    Within `width` of the cut-off the disadvantaged are approved and the rest declined. That decides
    by a protected attribute, which is likely to be direct discrimination.
    """
    score = numbers(score, "score")
    is_helped = numbers(disadvantaged, "disadvantaged", len(score))
    if not np.isin(is_helped, (0, 1)).all() or not width >= 0:
        raise DataError("Give `disadvantaged` as true or false, and a `width` of 0 or more.")
    return np.asarray(score < cut_off + np.where(is_helped, width, -width))


def lindholm_price(
    price_if: Callable[[Label], ArrayLike],
    shares: Mapping[Label, float],
    *,
    total: float | None = None,
    exposure: ArrayLike | None = None,
) -> Floats:
    """An attribute-aware price, averaged over the attribute so that no other input stands for it.

    Args:
        price_if: Every row's price, were it to have the given label.
        shares: How common each label is in the book. Counts will do.
        total: If given, one factor scales the prices so that price times `exposure` sums to it.
    """
    sizes = weights(list(shares.values()), len(shares))
    price = np.asarray(
        sum(
            size / sizes.sum() * numbers(price_if(label), "price_if")
            for label, size in zip(shares, sizes, strict=True)
        )
    )
    return price if total is None else price * (total / (price @ weights(exposure, len(price))))
