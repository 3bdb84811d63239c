"""The categories that a policy declares, for a model that does not keep its own."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from fairgate.arrays import Array
from fairgate.data.census import MOST_SPELLINGS
from fairgate.data.columns import from_bools, to_numbers
from fairgate.data.dataset import Dataset
from fairgate.errors import ModelError
from fairgate.models.categories import level_key
from fairgate.models.inputs import Form, Input, as_stored


def as_declared(
    dataset: Dataset, column: str, own: Input, levels: list[str] | None, *, is_category: bool
) -> Input:
    """What the policy's `levels` and `categorical` add to what the model says of an input."""
    if own.levels or not (levels or (is_category and own.form is Form.STORED)):
        return own
    if own.form is not Form.STORED:
        return Input(Form.CODE if own.form is Form.NUMBER else own.form, levels)
    stored = _stored_values(dataset, column)
    if levels is None:
        present = stored[(stored == stored) & (stored != None)]  # noqa: E711
        return Input(Form.CATEGORY, np.unique(present).tolist())
    # A policy's levels are text, and code that tests `grade == 1` must still be given numbers.
    if stored.dtype.kind == "O":
        return Input(Form.CATEGORY, levels)
    numbers, unreadable = to_numbers(pa.array([level_key(level) for level in levels]))
    is_whole = unreadable is None and np.all(numbers == np.trunc(numbers))
    typed = numbers.astype(stored.dtype) if is_whole else numbers
    return Input(Form.CATEGORY, typed.tolist() if unreadable is None else levels)


def require_few_values(dataset: Dataset, column: str) -> None:
    """For a model that must be told all of an input's categories."""
    if dataset.census is not None and not dataset.has_few_values(column):
        raise ModelError(
            f"{dataset.name}: column {column!r} has over {MOST_SPELLINGS:,} categories, too many "
            "to gather from a book that is read in parts. Merge them, or have the book held in "
            "memory: `model: {row_wise: false}`."
        )


def _stored_values(dataset: Dataset, column: str) -> Array:
    """Each value that some row of the whole column has, as `as_stored` gives it."""
    require_few_values(dataset, column)
    distinct = dataset.distinct(column)
    present = pa.chunked_array([distinct.values.filter(from_bools(distinct.counts > 0))])
    table = replace(dataset.table, columns={column: present})
    return as_stored(Dataset(dataset.name, table, census=dataset.census), column)
