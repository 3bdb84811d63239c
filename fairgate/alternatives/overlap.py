"""Refuses training rows that are also in the data on which candidates are measured."""

from collections.abc import Collection, Iterator
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from fairgate.arrays import Array, Bools, Ints
from fairgate.data.dataset import Dataset
from fairgate.errors import DataError
from fairgate.models.categories import level_key
from fairgate.models.features import spelling
from fairgate.models.inputs import is_quantity, read_numbers

_BY_CHANCE = 1e-4
_FEWEST_TO_SHOW_RENUMBERING = 20
_NEIGHBOURS = (-4, -3, -2, -1, 1, 2, 3, 4)


def refuse_overlap(training: Dataset, held_out: Dataset, used: Collection[str]) -> None:
    """Both hold every column of their files. `used` are those that the search reads."""
    theirs = {spelling(name): name for name in held_out.table.columns}
    columns = {}
    for name in training.table.columns:
        if other := theirs.get(spelling(name)):
            # A column of lists, say, tells no rows apart.
            with suppress(DataError):
                columns[spelling(name)] = _content((training, name), (held_out, other))
    for shared in _shared_rows(columns, training.size, set(map(spelling, used))):
        if shared.any():
            raise DataError(
                f"{training.name}: it shares rows with {held_out.name} ({shared.sum():,}, first at "
                f"{training.table.locate(int(shared.argmax()))}), so candidates would be measured "
                "on rows that they had learnt. Remove them from the training data."
            )


def _shared_rows(columns: dict[str, Array], size: int, used: set[str]) -> Iterator[Bools]:
    """The training rows that each way of matching finds. They are each column's first `size`."""
    keys = {name for name, values in columns.items() if pd.Index(values[size:]).is_unique}
    row_numbers = set()
    for key in sorted(keys):
        ours, theirs = np.split(columns[key], [size])
        partners = pd.Index(theirs).get_indexer(pd.Index(ours))
        # Text is hashed, so the file's order stands in for its own.
        order = np.argsort(theirs) if theirs.dtype.kind == "f" else np.arange(len(theirs))
        yield _confirmed(partners, order, [each for name, each in columns.items() if name != key])
        if 2 * np.count_nonzero(partners >= 0) > min(size, len(theirs)):
            row_numbers.add(key)
    # Row numbers are no ids: among coarse rows, a few with the same number agree by chance.
    if not keys or keys - row_numbers:
        yield _identical(list(columns.values()), size, has_key=bool(keys))
    read = [values for name, values in columns.items() if name in used]
    shared = _identical(read, size, has_key=bool(keys & used))
    if shared.sum() >= _FEWEST_TO_SHOW_RENUMBERING:
        yield shared


def _confirmed(partners: Ints, order: Ints, others: list[Array]) -> Bools:
    """The rows that agree in most other columns with their partner, who has the same key.

    A partner's neighbours in `order` show how often strangers agree as well, even in sorted files.
    They are spared one column, which could be a second row number.
    """
    size, confirmed = len(partners), np.zeros(len(partners), bool)
    rows = np.flatnonzero(partners >= 0)
    places = np.argsort(order)[partners[rows]]

    def agreement(shift: int) -> Ints:
        theirs = size + order[(places + shift) % len(order)]
        return sum((each[rows] == each[theirs] for each in others), np.zeros(len(rows), np.intp))

    def partners_reaching(agreeing: Ints) -> Ints:
        """For each number of columns. A partner counts once, however often training repeats it."""
        best = pd.Series(agreeing).groupby(places).max()
        return np.bincount(best, minlength=len(others) + 1)[::-1].cumsum()[::-1]

    own, levels = agreement(0), np.arange(len(others) // 2 + 1, len(others) + 1)
    if not (2 * own > len(others)).any():
        return confirmed
    found = partners_reaching(own)[levels]
    strangers = sum(partners_reaching(agreement(shift))[levels - 1] for shift in _NEIGHBOURS)
    chance = bdtrc(found - 1, found + strangers, 1 / (1 + len(_NEIGHBOURS)))
    if (is_leak := chance * len(levels) < _BY_CHANCE).any():
        surplus = found - strangers / len(_NEIGHBOURS)
        confirmed[rows] = own >= levels[is_leak][np.argmax(surplus[is_leak])]
    return confirmed


def _identical(columns: list[Array], size: int, *, has_key: bool) -> Bools:
    if not columns:
        return np.zeros(size, bool)
    frame = pd.DataFrame(dict(enumerate(columns)))
    rows = pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0]
    ours, others = (np.bincount(part, minlength=rows.max() + 1) for part in np.split(rows, [size]))
    shared: Bools = others[rows[:size]] > 0
    return shared & (has_key or _is_beyond_chance(ours, others))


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
