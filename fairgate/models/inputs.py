"""Reads a column in the form that a model takes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa

from fairgate.arrays import Array, Bools, Floats, Ints
from fairgate.data.columns import to_numbers
from fairgate.data.dataset import Dataset
from fairgate.errors import DataError
from fairgate.models.categories import level_key, level_text, match_levels

Column = Any
"""A NumPy array, or a pandas array."""


class Form(Enum):
    NUMBER = auto()
    """Floats, with NaN for a blank."""
    CODE = auto()
    """The position among the levels, as a float. NaN for a blank or a new label."""
    LABEL = auto()
    """The level as training spelt and typed it. A new label is left as it is."""
    CATEGORY = auto()
    """The same as a pandas category, with the levels first and in their order."""
    STORED = auto()
    """As the data hold it. A column of a text file is numbers if it can be and holds no codes."""


@dataclass(frozen=True)
class Input:
    form: Form = Form.NUMBER
    levels: Sequence[object] | None = None
    """The categories that the model was trained on, if they are known."""


def read_input(dataset: Dataset, column: str, wanted: Input) -> tuple[Column, Bools | None]:
    """The values, and the rows that hold a category new to the model, if any do."""
    if wanted.form is Form.NUMBER:
        return read_numbers(dataset, column), None
    if wanted.form is Form.STORED:
        return as_stored(dataset, column), None
    levels, positions = wanted.levels or [], dataset.distinct(column).positions
    codes, is_new = match_levels(dataset, column, levels)
    unseen = is_new[positions] if wanted.levels and is_new.any() else None
    if wanted.form is Form.CODE:
        return np.where(codes < 0, np.nan, codes)[positions], unseen
    values, codes = _with_new_labels(dataset, column, levels, codes, is_new)
    if wanted.form is Form.CATEGORY:
        import pandas as pd

        categories = pd.Index(values, tupleize_cols=False)
        return pd.Categorical.from_codes(codes[positions], categories, validate=False), unseen
    # Among too many values to count, some other part may have a blank.
    if (codes[dataset.distinct(column).counts > 0] < 0).any() or not dataset.has_few_values(column):
        values.append(np.nan)
    is_numeric = bool(levels) and all(isinstance(value, Real | np.bool_) for value in values)
    return np.array(values, dtype=None if is_numeric else object)[codes][positions], unseen


def read_numbers(dataset: Dataset, column: str) -> Floats:
    """True and false are 1 and 0, also where a text file spells them out."""
    try:
        return dataset.numbers(column)
    except DataError:
        if not (words := _truths(dataset, column)):
            raise
    truths = np.array([float(level_key(word) or "nan") for word in words])
    return truths[dataset.distinct(column).positions]


def is_quantity(dataset: Dataset, column: str) -> bool:
    """Whether `read_numbers` can read it."""
    if not holds_text(dataset, column):
        return True
    return dataset.holds_numbers(column) or bool(_truths(dataset, column))


def holds_text(dataset: Dataset, column: str) -> bool:
    kind = dataset.arrow(column).type
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def as_stored(dataset: Dataset, column: str) -> Array:
    """Its type is the whole column's, whichever rows are at hand."""
    stored = dataset.arrow(column)
    if pa.types.is_decimal(stored.type):
        return dataset.numbers(column)
    if not holds_text(dataset, column):
        values = np.asarray(stored.to_pandas())
        if values.dtype.kind in "biu" and dataset.has_nulls(column):
            return values.astype(object if values.dtype.kind == "b" else np.float64)
        return values
    is_untyped = column in dataset.table.untyped
    if is_untyped and is_quantity(dataset, column) and not dataset.holds_codes(column):
        numbers = read_numbers(dataset, column)
        if dataset.holds_numbers(column):
            return numbers.astype(np.int64) if dataset.is_whole(column, numbers) else numbers
        counted = zip(_truths(dataset, column), dataset.distinct(column).counts, strict=True)
        return numbers if any(count and not word for word, count in counted) else numbers == 1
    distinct = dataset.distinct(column)
    texts = np.array(
        [np.nan if text is None else text for text in distinct.values.to_pylist()], dtype=object
    )
    return texts[distinct.positions]


def _truths(dataset: Dataset, column: str) -> list[str]:
    """For each distinct value, `true`, `false` or ''. Empty if any row holds another word."""
    if not dataset.has_few_values(column):
        return []
    distinct = dataset.distinct(column)
    counted = zip(distinct.texts(), distinct.counts, strict=True)
    words = [text.strip().casefold() if count else "" for text, count in counted]
    return words if set(words) <= {"", "true", "false"} else []


def _with_new_labels(
    dataset: Dataset, column: str, levels: Sequence[object], codes: Ints, is_new: Bools
) -> tuple[list[object], Ints]:
    """The levels followed by the new labels, and each distinct value's position among them."""
    distinct = dataset.distinct(column)
    labels: Array = np.array(distinct.texts(), dtype=object)
    known = [level for level in levels if level_text(level)]
    if known and all(isinstance(level, Real) for level in known) and is_new.any():
        read_numbers(dataset, column)
        labels = to_numbers(distinct.values)[0]
    new, among_new = np.unique(labels[is_new], return_inverse=True)
    codes = codes.copy()
    codes[is_new] = len(levels) + among_new
    return [*levels, *new.tolist()], codes
