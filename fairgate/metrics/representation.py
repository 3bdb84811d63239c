"""Each group's share of the rows, by itself or over the share that it should have."""

from typing import Any

import numpy as np

from fairgate.arrays import Array, Floats
from fairgate.errors import PolicyError, suggest
from fairgate.labels import FEWEST_PUBLISHED_ROWS, NOT_STATED, RARE, label_key
from fairgate.metrics.catalogue.population import RepresentationOptions
from fairgate.metrics.estimates import Interval, Levels, Measurement
from fairgate.metrics.proportions import Proportions, wilson
from fairgate.summaries.batch import Batch
from fairgate.summaries.groups import Groups
from fairgate.summaries.summaries import Summaries
from fairgate.summaries.tally import Count


def representation(summaries: Summaries, options: RepresentationOptions) -> Measurement:
    groups, sizes = summaries.groups, np.array(summaries.total(_sizes))
    whole = sizes.sum(axis=1, keepdims=True)
    if options.expected:
        shares = _expected_shares(groups, options.expected)
        position = {label_key(name): at for at, (name,) in enumerate(groups.labels)}
        # A group that is absent, or pooled as rare, takes the column of zeros at the end.
        own = np.c_[sizes, np.zeros(3)][:, [position.get(label_key(name), -1) for name in shares]]
        expected = np.array(list(shares.values()))
        # Weighted by the expected shares, so that an absent group cannot go unassessed for free.
        named = Groups(groups.by, [(name,) for name in shares], own[0].astype(int), expected)
        obstacle = None if own[0].any() else _none_present(groups)
        return Measurement([_Shares(own, whole, expected)], obstacle=obstacle, groups=named)
    stated = groups.may_be_reference
    labels = [names for names in groups.labels if NOT_STATED not in names]
    if sum(RARE not in names for names in labels) < 2:
        return Measurement([], obstacle="There is at most one group. Check that none was left out.")
    named = Groups(groups.by, labels, groups.rows[stated], groups.weight[stated])
    return Measurement([_Shares(sizes[:, stated], whole, None)], groups=named)


def _sizes(batch: Batch) -> list[Array]:
    return [batch.sum_by_group(batch.weight**power) for power in range(3)]


def _expected_shares(groups: Groups, expected: dict[str, dict[str, float]]) -> dict[str, float]:
    if len(groups.by) > 1 or groups.by[0] not in expected:
        raise PolicyError(
            f"representation: `expected` gives no shares for {' and '.join(groups.by)}. Add them, "
            f"or limit the check to single attributes: `by: [{', '.join(expected)}]`."
        )
    return expected[groups.by[0]]


def _none_present(groups: Groups) -> str:
    present = suggest("", (name for (name,) in groups.labels))
    return f"No group that `expected` names is in the data. {present}"


class _Shares(Levels):
    """A group of under 10 rows counts as none, with an interval that allows for 9."""

    def __init__(self, own: Floats, whole: Floats, expected: Floats | None) -> None:
        self._is_few = own[0] < FEWEST_PUBLISHED_ROWS
        own = np.where(self._is_few, 0, own)
        self._shares = Proportions(Count(*own), Count(*(whole - own)), "of the book")
        self._expected = expected
        self.rows = self._shares.rows

    @property
    def support(self) -> Floats:
        """The rows that a group should have. One that has none is not thereby too small."""
        return self.rows if self._expected is None else self.rows * self._expected

    def interval(self, z: float) -> Interval:
        value, low, high = self._shares.interval(z)
        at_most = wilson(
            np.minimum((FEWEST_PUBLISHED_ROWS - 1) / self.rows, 1), self._shares.size, z
        )
        ends = np.array([value, low, np.where(self._is_few, at_most.high, high)])
        return Interval(*(ends if self._expected is None else ends / self._expected))

    def details(self, group: int) -> dict[str, Any]:
        counts = {} if self._is_few[group] else self._shares.details(group)
        return counts | ({} if self._expected is None else {"expected": self._expected[group]})

    def describe(self, group: int) -> str:
        few = f"under {FEWEST_PUBLISHED_ROWS} rows"
        share = few if self._is_few[group] else self._shares.describe(group)
        if self._expected is None:
            return share
        return f"{share}, where {self._expected[group]:.1%} is expected"
