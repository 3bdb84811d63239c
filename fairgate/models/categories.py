"""Matches a column's labels with the levels that a model was trained on."""

from collections.abc import Sequence

import numpy as np

from fairgate.arrays import Bools, Floats
from fairgate.data.dataset import Dataset
from fairgate.errors import ModelError
from fairgate.labels import label_key


def level_codes(dataset: Dataset, column: str, levels: Sequence[object]) -> tuple[Floats, Bools]:
    """Each row's position in `levels`, or NaN, and the rows whose label the model never saw."""
    distinct = dataset.distinct(column)
    exact = {str(level): code for code, level in enumerate(levels)}
    alike: dict[str, list[int]] = {}
    for code, level in enumerate(levels):
        alike.setdefault(label_key(str(level)), []).append(code)
    codes = np.full(len(distinct.values), np.nan)
    unseen = np.zeros(len(distinct.values), dtype=bool)
    for position, text in enumerate(distinct.texts()):
        matches = [exact[text]] if text in exact else alike.get(label_key(text), [])
        if len(matches) > 1 and distinct.counts[position]:
            raise ModelError(
                f"{dataset.name}: a label in column {column!r} could be any of the model's levels "
                f"{[levels[code] for code in matches]}. Spell it exactly as in training."
            )
        codes[position] = matches[0] if matches else np.nan
        unseen[position] = not matches and bool(text.strip())
    return codes[distinct.positions], unseen[distinct.positions]


def count_unseen(dataset: Dataset, unseen: dict[str, Bools], allowed: float) -> dict[str, int]:
    """The rows with a new level, by column. Raises ModelError if they are too many."""
    counts = {column: int(rows.sum()) for column, rows in unseen.items() if rows.any()}
    affected = int(np.logical_or.reduce([unseen[column] for column in counts]).sum())
    if affected > allowed * dataset.size:
        worst = max(counts, key=counts.__getitem__)
        raise ModelError(
            f"{dataset.name}: {affected:,} rows ({affected / dataset.size:.1%}) hold a category "
            f"that the model never saw, most in column {worst!r}, first at "
            f"{dataset.table.locate(int(unseen[worst].argmax()))}. Spell them as in training, or "
            f"raise `model.max_unseen` from {allowed:g}."
        )
    return counts
