"""Each group's claims as they count against each other group's, at equal score."""

import numpy as np

from fairgate.arrays import Floats, Ints
from fairgate.metrics.claims import Claims
from fairgate.metrics.totals import Total

_SHARES_AT_ONCE = 1 << 17
_FIELDS = len(Total._fields)


class Matches:
    """In each stratum, either side's outcomes count by the other side's share of the base.

    A pair is worked out once, when one of its groups is first asked about. That group then gets
    the next line of the table, so that a few references take little memory.
    """

    def __init__(self, terms: Floats, base: Floats) -> None:
        self._terms, self._base, self._size = terms, base, len(base)
        self._lines = np.full(self._size, self._size)
        """Past the end for a group that has none yet."""
        self._table = np.empty((self._size, self._size, 2, _FIELDS))
        """By line, the other group, and side: the line's own group first."""

    def between(self, group: Ints, reference: Ints) -> tuple[Total, Total]:
        """The group's and the reference's. The two arrays of positions broadcast together."""
        lacking = (side[self._lines[side] == self._size] for side in (reference, group))
        if len(fewer := min(lacking, key=len)):
            self._learn(np.unique(fewer))
        own_line, other_line = self._lines[group], self._lines[reference]
        at = np.where(
            own_line <= other_line,
            2 * (own_line * self._size + reference),
            2 * (other_line * self._size + group) + 1,
        )
        found = self._table.reshape(-1, _FIELDS).take(np.array([at, at ^ 1]), axis=0)
        own, other = found.transpose(0, -1, *range(1, found.ndim - 1))
        return Total(*own), Total(*other)

    def _learn(self, groups: Ints) -> None:
        others = np.flatnonzero(self._lines == self._size)
        first = self._size - len(others)
        own, theirs = self._totals(groups, others), self._totals(others, groups)
        both = np.stack([own.transpose(1, 2, 0), theirs.transpose(2, 1, 0)], axis=2)
        self._table[first : first + len(groups), others] = both
        self._lines[groups] = first + np.arange(len(groups))

    def _totals(self, groups: Ints, others: Ints) -> Floats:
        """By field, group and other."""
        theirs = np.ascontiguousarray(self._base[others].T)
        step, found = max(_SHARES_AT_ONCE // theirs.size, 1), []
        for some in np.split(groups, range(step, len(groups), step)):
            # Where neither has any base, the share is none.
            own = np.maximum(self._base[some, :, None], np.finfo(float).tiny)
            found.append(Claims.totals(self._terms[:, some], theirs / (own + theirs)))
        return np.concatenate(found, axis=1)
