"""Matches a column's labels with the levels that a model was trained on."""

from collections.abc import Sequence

import numpy as np

from fairgate.arrays import Bools, Ints
from fairgate.data.dataset import Dataset
from fairgate.errors import ModelError
from fairgate.labels import label_key

_TRUTH_AS_NUMBER = {"true": "1", "false": "0"}


def level_key(level: object) -> str:
    """As for any label, except that training may have seen a boolean as 1 or 0."""
    key = label_key(level_text(level))
    return _TRUTH_AS_NUMBER.get(key, key)


def level_text(level: object) -> str:
    """Some encoders keep None or NaN as the level of a blank."""
    is_blank = level is None or (isinstance(level, float | np.floating) and np.isnan(level))
    return "" if is_blank else str(level)


def match_levels(dataset: Dataset, column: str, levels: Sequence[object]) -> tuple[Ints, Bools]:
    """For each distinct value, its position in `levels` or -1, and whether it is new."""
    distinct = dataset.distinct(column)
    exact = {level_text(level): code for code, level in enumerate(levels)}
    alike: dict[str, list[int]] = {}
    for code, level in enumerate(levels):
        alike.setdefault(level_key(level), []).append(code)
    empty = [code for code, level in enumerate(levels) if level == ""]
    missing = [code for code, level in enumerate(levels) if level != "" and not level_text(level)]
    is_valid = distinct.values.is_valid().to_pylist()
    codes = np.full(len(distinct.values), -1)
    unseen = np.zeros(len(distinct.values), dtype=bool)
    for position, text in enumerate(distinct.texts()):
        matches = [exact[text]] if text in exact else alike.get(level_key(text), [])
        if empty and not text:
            if column in dataset.table.untyped and distinct.counts[position]:
                raise ModelError(
                    f"{dataset.name}: the model tells an empty {column!r} from a missing one, and "
                    "this kind of file cannot. Save the data as Parquet."
                )
            matches = empty if is_valid[position] else missing
        if len(matches) > 1 and distinct.counts[position]:
            raise ModelError(
                f"{dataset.name}: a label in column {column!r} could be any of {len(matches)} of "
                "the model's levels, which differ only in spelling. Spell it as in training."
            )
        codes[position] = matches[0] if matches else -1
        unseen[position] = not matches and bool(text.strip()) and distinct.counts[position] > 0
    return codes, unseen
