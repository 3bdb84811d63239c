"""The range of true values: over every assumption, with the sampling error of each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fairgate.arrays import Bools, Floats, Ints
from fairgate.judge.readings import quantile
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.metrics.estimated.proxy import Proxy, Slice
from fairgate.metrics.estimates import Comparison, Estimates, Interval, Levels
from fairgate.metrics.gaps import NEGATIVE_MEAN
from fairgate.policy.binding import BoundCheck
from fairgate.policy.schema import Policy
from fairgate.summaries.memberships import MOST_CLUSTERS, STEP

_FEWEST_AREAS = 20


@dataclass(frozen=True)
class Subject:
    """What a range is of."""

    proxy: Proxy
    check: BoundCheck
    policy: Policy
    counts_claims: bool = False


class _Ranges(Estimates):
    def __init__(self, subject: Subject, levels: Slice, name: str = "") -> None:
        self._subject, self._slice, self.name = subject, levels, name
        self._proxy, self._check, self.rows = subject.proxy, subject.check, levels.rows.round()
        self.assumes = self._proxy.assumptions.condition
        assert self._check.metric.parity is not None
        self.parity = self._check.metric.parity
        self._z = quantile(subject.policy.statistics.confidence)

    @property
    def support(self) -> Floats:
        if self._subject.counts_claims:
            return np.minimum(self.rows, self._slice.expected_events)
        return self.rows

    @property
    def publishable(self) -> Bools:
        outcome = self._subject.policy.outcome
        is_amount = self._subject.counts_claims and outcome and not outcome.favourable
        return (self._slice.events if is_amount else self._slice.rows) >= FEWEST_PUBLISHED_ROWS

    def _exactly_at_parity(self) -> Interval:
        """A weak proxy must block, and not make a group count as too small to assess."""
        return Interval(*np.full((3, len(self.rows)), float(self.parity)))

    def _span(self, each: Interval) -> Interval:
        """The value is that of the worst assumption, so that nothing judged on it is flattered."""
        value, low, high = each
        harm = (value - self.parity) * (-1 if self._check.low_is_adverse else 1)
        worst = np.argmax(harm if self._check.tolerance.is_one_sided else np.abs(harm), axis=0)
        return Interval(np.take_along_axis(value, worst[None], 0)[0], low.min(0), high.max(0))

    def _each(self, values: Floats, z: float, divisor_error: Floats | float = 0) -> Interval:
        """From values by assumption and replicate, an interval for each assumption."""
        value, reach = values[:, 0], _reach(values, self._proxy.clusters, z)
        # As in Fieller's interval, a ratio has no upper end if its divisor may be zero.
        low, high = value - reach, value + reach / np.maximum(1 - divisor_error, 0)
        if self.parity == 1:
            # The error may also grow with the ratio, as that of a count does.
            high = np.maximum(high, value * np.exp(np.fmin(reach / np.abs(value), 1)))
        return Interval(*(np.clip(end, *self._check.metric.bounds) for end in (value, low, high)))

    def _details(self, figures: Interval, as_given: Floats, **levels: Floats) -> dict[str, Any]:
        columns = figures._asdict() | levels
        return {
            "assumes": self.assumes,
            "errors": self._errors,
            "naive": as_given,
            "sensitivity": [
                {"assumption": case.words} | {key: each[at] for key, each in columns.items()}
                for at, case in enumerate(self._proxy.assumptions.cases)
            ],
        }

    @property
    def _errors(self) -> str:
        clusters, area = self._proxy.clusters, self._proxy.spec.area
        if not clusters:
            return "rows are taken as independent"
        count = f"{'at least ' if clusters == MOST_CLUSTERS else ''}{clusters:,}"
        return f"clustered in {count} areas, by {area or 'equal probabilities'}"

    def _doubt(self, values: Floats) -> str | None:
        if 0 < self._proxy.clusters < _FEWEST_AREAS:
            return (
                f"Its errors are {self._errors}, and it takes {_FEWEST_AREAS} to tell a group's "
                "effect from an area's. Use a finer proxy, or name a finer `area`."
            )
        return None if np.isfinite(values).all() else self._proxy.assumptions.when_undefined


class RangedGap(_Ranges, Comparison):
    def __init__(
        self, subject: Subject, levels: Slice, gap: Callable[[Floats, Floats], Floats], name: str
    ) -> None:
        super().__init__(subject, levels, name)
        self._gap = gap

    def interval(self, group: Ints, reference: Ints, z: float) -> Interval:
        return self._span(self._cases(group, reference, z))

    def interval_at_parity(self, largest: int, z: float) -> Interval:
        return self._exactly_at_parity()

    def details(self, group: int, reference: int) -> dict[str, Any]:
        own, other = (self._slice.levels[:, 0, each] for each in (group, reference))
        cases, given = self._cases(group, reference, self._z), self._as_given(group, reference)
        return {
            "group": {"rows": int(self.rows[group])},
            "reference": {"rows": int(self.rows[reference])},
        } | self._details(cases, given, group_level=own, reference_level=other)

    def doubt(self, group: int, reference: int) -> str | None:
        if self.parity == 1 and (self._slice.as_given[[group, reference]] < 0).any():
            return NEGATIVE_MEAN
        return self._doubt(self._values(group, reference))

    def describe(self, group: int, reference: int) -> str:
        return _naively(self._as_given(group, reference))

    def _as_given(self, group: int, reference: int) -> Floats:
        return self._gap(self._slice.as_given[group], self._slice.as_given[reference])

    def _cases(self, group: Ints | int, reference: Ints | int, z: float) -> Interval:
        values = self._values(group, reference, slice(None if z else 1))
        if self.parity != 1 or not z:
            return self._each(values, z)
        _, other = np.broadcast_arrays(group, reference)
        # With the group's level held still, all that moves the ratio is its divisor.
        held = self._gap(np.array(0.5), self._slice.levels[:, :, other])
        return self._each(values, z, _reach(held, self._proxy.clusters, z) / held[:, 0])

    def _values(
        self, group: Ints | int, reference: Ints | int, replicates: slice = slice(None)
    ) -> Floats:
        levels = self._slice.levels[:, replicates]
        own, other = np.broadcast_arrays(group, reference)
        return self._gap(levels[:, :, own], levels[:, :, other])


class RangedLevels(_Ranges, Levels):
    def interval(self, z: float) -> Interval:
        return self._span(self._each(self._slice.levels, z))

    def interval_at_parity(self, z: float) -> Interval:
        return self._exactly_at_parity()

    def details(self, group: int) -> dict[str, Any]:
        cases = self._each(self._slice.levels[..., group], self._z)
        return self._details(cases, self._slice.as_given[group])

    def doubt(self, group: int) -> str | None:
        return self._doubt(self._slice.levels[..., group])

    def describe(self, group: int) -> str:
        return _naively(self._slice.as_given[group])


def _naively(value: Floats) -> str:
    return f"taking the proxy at its word gives {value:.3g}" if np.isfinite(value) else ""


def _reach(values: Floats, clusters: int, z: float) -> Floats:
    """The jackknife's standard error times Student's t, which is larger if few areas dominate."""
    if not z:
        return np.asarray(0 * values[:, 0])
    moves = values[:, 1:] - values[:, :1]
    squares = moves[:, :clusters] ** 2
    between = squares.sum(axis=1)
    variance = between + ((moves[:, clusters:] / STEP) ** 2).sum(axis=1)
    if clusters < 2:
        return np.asarray(z * np.sqrt(variance))
    uneven = ((squares**2).sum(axis=1) - between**2 / clusters) / 2
    # Satterthwaite's degrees of freedom, then Wallace's formula for the quantile.
    freedom = variance**2 / np.maximum(uneven, between**2 / (clusters - 1))
    freedom = np.clip(np.nan_to_num(freedom, nan=1e9), 3, 1e9)
    t = np.sqrt(freedom * np.expm1(z**2 * (freedom - 1.5) / (freedom - 1) ** 2))
    return np.asarray(t * np.sqrt(variance))
