"""A column as the statistics here see it: a quantity, or labels."""

import numpy as np

from fairgate.arrays import Floats, Ints
from fairgate.data.dataset import Dataset
from fairgate.models.inputs import is_quantity, read_numbers

MOST_NUMBERS_AS_LABELS = 20


def quantity(dataset: Dataset, column: str) -> Floats | None:
    """Its numbers, with NaN for blanks and infinities. None if it holds labels."""
    if not is_quantity(dataset, column):
        return None
    values = read_numbers(dataset, column)
    values = np.where(np.isfinite(values), values, np.nan)
    return values if len(np.unique(values)) > MOST_NUMBERS_AS_LABELS else None


def in_order_of_appearance(codes: Ints) -> tuple[Ints, Ints]:
    """Codes that do not depend on the labels' names, and the first row with each."""
    _, firsts, dense = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[dense], np.sort(firsts)
