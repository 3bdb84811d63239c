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


def as_declared(
    dataset: Dataset, column: str, own: Input, levels: list[str] | None, *, is_category: bool
) -> Input:
    """What the policy's `levels` and `categorical` add to what the model says of an input."""
    if own.levels or not (levels or (is_category and own.form is Form.STORED)):
        return own
    if own.form is not Form.STORED:
        return Input(Form.CODE if own.form is Form.NUMBER else own.form, levels)
    stored = _as_stored(dataset, column)
    if levels is None:
        return Input(Form.CATEGORY, np.unique(stored[stored == stored]).tolist())
    # A policy's levels are text, and code that tests `grade == 1` must still be given numbers.
    if stored.dtype.kind == "O":
        return Input(Form.CATEGORY, levels)
    numbers, unreadable = to_numbers(pa.array([level_key(level) for level in levels]))
    is_whole = unreadable is None and np.all(numbers == np.trunc(numbers))
    typed = numbers.astype(stored.dtype) if is_whole else numbers
    return Input(Form.CATEGORY, typed.tolist() if unreadable is None else levels)


def read_input(dataset: Dataset, column: str, wanted: Input) -> tuple[Column, Bools | None]:
    """The values, and the rows that hold a category new to the model, if any do."""
    if wanted.form is Form.NUMBER:
        return read_numbers(dataset, column), None
    if wanted.form is Form.STORED:
        return _as_stored(dataset, column), None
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
    if (codes[dataset.distinct(column).counts > 0] < 0).any():
        values.append(np.nan)
    is_numeric = all(isinstance(value, Real | np.bool_) for value in values)
    return np.array(values, dtype=None if is_numeric else object)[codes][positions], unseen


def read_numbers(dataset: Dataset, column: str) -> Floats:
    """True and false are 1 and 0, also where a text file spells them out."""
    try:
        return dataset.numbers(column)
    except DataError:
        if not _holds_truths(dataset, column):
            raise
    distinct = dataset.distinct(column)
    truths = np.array([float(level_key(text) or "nan") for text in distinct.texts()])
    return truths[distinct.positions]


def is_quantity(dataset: Dataset, column: str) -> bool:
    """Whether `read_numbers` can read it."""
    if not holds_text(dataset, column):
        return True
    return dataset.holds_numbers(column) or _holds_truths(dataset, column)


def holds_text(dataset: Dataset, column: str) -> bool:
    kind = dataset.arrow(column).type
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _holds_truths(dataset: Dataset, column: str) -> bool:
    words = {text.strip().casefold() for text in dataset.distinct(column).texts()}
    return words <= {"", "true", "false"}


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


def _as_stored(dataset: Dataset, column: str) -> Column:
    stored = dataset.arrow(column)
    if pa.types.is_decimal(stored.type):
        return dataset.numbers(column)
    if not holds_text(dataset, column):
        return np.asarray(stored.to_pandas())
    is_untyped = column in dataset.table.untyped
    if is_untyped and is_quantity(dataset, column) and not dataset.holds_codes(column):
        numbers = read_numbers(dataset, column)
        if dataset.is_whole(column, numbers):
            return numbers.astype(np.int64 if dataset.holds_numbers(column) else bool)
        return numbers
    distinct = dataset.distinct(column)
    texts = np.array(
        [np.nan if text is None else text for text in distinct.values.to_pylist()], dtype=object
    )
    return texts[distinct.positions]
