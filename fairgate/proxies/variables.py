"""A column as the statistics here see it: a quantity, or labels."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgate.arrays import Floats, Ints
from fairgate.data.columns import to_numbers
from fairgate.data.dataset import Dataset
from fairgate.models.inputs import holds_text, is_quantity, read_numbers

_MOST_NUMBERS_AS_LABELS = 20
_DATE_FORMATS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%b %d %Y", "%d%b%Y")
_LEAST_SHARE_OF_DATES = 0.9


def as_numbers(dataset: Dataset, column: str) -> Floats:
    """Numbers as they are, times in their own unit, and labels as codes. NaN for a blank."""
    kind = dataset.arrow(column).type
    if pa.types.is_temporal(kind):
        return to_numbers(dataset.arrow(column).cast(f"int{kind.bit_width}"))[0]
    if is_quantity(dataset, column):
        return read_numbers(dataset, column)
    if (dates := written_dates(dataset, column)) is not None:
        return dates
    labels = dataset.labels(column)
    return np.where(labels.rows_with([labels.find("")]), np.nan, labels.codes)


def written_dates(dataset: Dataset, column: str) -> Floats | None:
    """Text such as 31/12/1980 in seconds, with NaN for what is no date. None for other columns."""
    if not holds_text(dataset, column):
        return None
    distinct = dataset.distinct(column)
    days = pc.replace_substring_regex(distinct.values.cast(pa.string()), r"[T ]\d+:.*", "")
    days = pc.replace_substring_regex(days, r"[-/., ]+", " ")
    readings = (pc.strptime(days, form, "s", error_is_null=True) for form in _DATE_FORMATS)
    seconds = to_numbers(min(readings, key=lambda each: each.null_count).cast(pa.int64()))[0]
    is_date = ~np.isnan(seconds[distinct.counts > 0])
    is_dates = is_date.sum() > _MOST_NUMBERS_AS_LABELS and is_date.mean() >= _LEAST_SHARE_OF_DATES
    return seconds[distinct.positions] if is_dates else None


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
