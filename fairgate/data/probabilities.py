"""Reads the probabilities of an estimated attribute, and the areas that its rows lie in."""

import numpy as np
import pyarrow.compute as pc

from fairgate.arrays import Floats, Ints
from fairgate.data.columns import Distinct, to_numpy
from fairgate.data.dataset import Dataset
from fairgate.data.joining import keys_of
from fairgate.errors import DataError
from fairgate.labels import NOT_STATED, label_name
from fairgate.policy.attributes import REMAINDER

_ROUNDING = 0.005
"""The most by which a share that was published to two decimals is out."""


def read_probabilities(dataset: Dataset, columns: dict[str, str]) -> tuple[list[str], Floats]:
    """The groups, and each row's probabilities of them. A row with none is `(not stated)`."""
    groups = [label_name(group) for group in columns]
    shares = np.array([dataset.numbers(column) for column in columns.values()])
    is_blank = np.isnan(shares).all(axis=0)
    for column, share in zip(columns.values(), shares, strict=True):
        remedy = "Write shares as fractions, as in 0.25, and not as percentages."
        dataset.refuse_any((share < 0) | (share > 1), column, "is outside 0 to 1", remedy)
        remedy = "Give a row all its probabilities, or none."
        dataset.refuse_any(np.isnan(share) & ~is_blank, column, "is blank", remedy)
        if not (share > 0).any():
            raise DataError(
                f"{dataset.name}: column {column!r} is zero or blank in every row, which would "
                "hide its group from every check. Correct it."
            )
    shares[:, is_blank] = 0
    remainder = np.where(is_blank, 0, 1 - shares.sum(axis=0))
    slack = _ROUNDING * len(shares) + 1e-6
    remedy = "Give each group's share of the row, and count no group twice."
    dataset.refuse_any(remainder < -slack, column, "takes the probabilities' sum over 1", remedy)
    if remainder.max() > slack or remainder[~is_blank].mean() > _ROUNDING:
        groups, shares = [*groups, REMAINDER], np.vstack([shares, np.maximum(remainder, 0)])
    if is_blank.any():
        groups, shares = [*groups, NOT_STATED], np.vstack([shares, is_blank])
    shares /= shares.sum(axis=0)
    return groups, shares.T


def read_areas(dataset: Dataset, column: str | None, probabilities: Floats | None) -> Ints:
    """Each row's area as a number, or -1 for a row that stands alone and has a single group.

    Where no area is given, rows with the same probabilities are taken to share one. Areas are
    numbered by their content, so that their names matter only in a tie.
    """
    areas = np.full(dataset.size, -1) if column is None else _named_areas(dataset, column)
    content = np.zeros(dataset.size)
    if probabilities is not None:
        # Irrational weights give different rows different sums.
        for position, share in enumerate(probabilities.T):
            content += share * np.log(position + np.pi)
        is_unplaced = (areas < 0) & (probabilities.max(axis=1) < 1)
        alike = np.unique(content[is_unplaced], return_inverse=True)[1]
        areas[is_unplaced] = areas.max() + 1 + alike
    is_placed = areas >= 0
    rows = np.bincount(areas[is_placed])
    largest = np.zeros(len(rows))
    np.maximum.at(largest, areas[is_placed], content[is_placed])
    ranks = np.argsort(np.lexsort((rows, largest)))
    return np.append(ranks, -1).astype(np.int32)[areas]


def _named_areas(dataset: Dataset, column: str) -> Ints:
    distinct = Distinct.of(keys_of(dataset, column))
    ranks = np.argsort(to_numpy(pc.sort_indices(distinct.values)))
    # The last of the distinct values stands for the blanks.
    ranks[-1] = -1
    if distinct.counts[-1] == dataset.size:
        raise DataError(f"{dataset.name}: column {column!r} is blank in every row. Fill it in.")
    return ranks[distinct.positions]
