"""Refuses training rows that are also in the data on which candidates are measured."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from fairgate.arrays import Array
from fairgate.data.dataset import Dataset
from fairgate.errors import DataError
from fairgate.models.categories import level_key
from fairgate.models.features import spelling
from fairgate.models.inputs import is_quantity, read_numbers

_BY_CHANCE = 1e-4
_FEWEST_TO_SHOW_RENUMBERING = 20


def refuse_overlap(training: Dataset, held_out: Dataset, used: Collection[str]) -> None:
    """Both hold every column of their files. `used` are those that the search reads.

    Rows are matched on all shared columns, so that an id settles it, and again on the used ones,
    since an id may have been renumbered.
    """
    theirs = {spelling(name): name for name in held_out.table.columns}
    columns = {}
    for name in training.table.columns:
        if other := theirs.get(spelling(name)):
            # A column of lists, say, tells no rows apart.
            with suppress(DataError):
                columns[spelling(name)] = _content((training, name), (held_out, other))
    wanted = set(map(spelling, used))
    for names, fewest in ((set(columns), 1), (wanted & set(columns), _FEWEST_TO_SHOW_RENUMBERING)):
        if not names:
            continue
        frame = pd.DataFrame({name: columns[name] for name in sorted(names)})
        rows = pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0]
        ours, others = (
            np.bincount(part, minlength=rows.max() + 1) for part in np.split(rows, [training.size])
        )
        shared = others[rows[: training.size]] > 0
        has_key = any(frame[name].iloc[training.size :].is_unique for name in names)
        if shared.sum() >= fewest and (has_key or _is_beyond_chance(ours, others)):
            raise DataError(
                f"{training.name}: it shares rows with {held_out.name} ({shared.sum():,}, first at "
                f"{training.table.locate(int(shared.argmax()))}), so candidates would be measured "
                "on rows that they had learnt. Remove them from the training data."
            )


def _is_beyond_chance(ours: Array, others: Array) -> bool:
    """Different people can have identical rows, and such pairs then fall within each file too."""
    if max(ours.max(), others.max()) == 1 or np.array_equal(ours, others):
        return True
    pairs, share = ours + others == 2, ours.sum() / (ours.sum() + others.sum())
    across = np.count_nonzero(ours[pairs] == 1)
    return bool(across and bdtrc(across - 1, pairs.sum(), 2 * share * (1 - share)) < _BY_CHANCE)


def _content(*columns: tuple[Dataset, str]) -> Array:
    """Both files' values, end to end, in a form that does not depend on how they were stored."""
    if all(is_quantity(*each) for each in columns):
        numbers = np.concatenate([read_numbers(*each) for each in columns])
        # A fraction may have been through single precision. A long id must keep its digits.
        with np.errstate(over="ignore", invalid="ignore"):
            rounded = np.where(numbers % 1 == 0, numbers, numbers.astype(np.float32))
        return np.where(np.isnan(rounded), np.inf, rounded + 0)
    parts = []
    for dataset, name in columns:
        distinct = dataset.distinct(name)
        keys = np.array([level_key(text) for text in distinct.texts()], dtype=object)
        parts.append(pd.util.hash_array(keys)[distinct.positions])
    return np.concatenate(parts)
