"""A column as the statistics here see it: a quantity, or labels."""

import numpy as np
import pyarrow as pa

from fairgate.arrays import Floats, Ints
from fairgate.data.columns import to_numbers
from fairgate.data.dataset import Dataset
from fairgate.models.inputs import is_quantity, read_numbers

_MOST_NUMBERS_AS_LABELS = 20


def as_numbers(dataset: Dataset, column: str) -> Floats:
    """Numbers as they are, times in their own unit, and labels as codes. NaN for a blank."""
    kind = dataset.arrow(column).type
    if pa.types.is_temporal(kind):
        return to_numbers(dataset.arrow(column).cast(f"int{kind.bit_width}"))[0]
    if is_quantity(dataset, column):
        return read_numbers(dataset, column)
    labels = dataset.labels(column)
    return np.where(labels.rows_with([labels.find("")]), np.nan, labels.codes)


def quantity(dataset: Dataset, column: str) -> Floats | None:
    """Its numbers, with NaN for blanks and infinities. None if it holds labels."""
    if not is_quantity(dataset, column):
        return None
    values = as_numbers(dataset, column)
    values = np.where(np.isfinite(values), values, np.nan)
    return values if len(np.unique(values)) > _MOST_NUMBERS_AS_LABELS else None


def in_order_of_appearance(codes: Ints) -> tuple[Ints, Ints]:
    """Codes that do not depend on the labels' names, and the first row with each."""
    _, firsts, dense = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[dense], np.sort(firsts)
