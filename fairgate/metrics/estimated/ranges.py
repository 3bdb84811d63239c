"""The range of true values: over every assumption, with the sampling error of each."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fairgate.arrays import Bools, Floats, Ints
from fairgate.data.areas import MOST_CLUSTERS
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.metrics.estimated.errors import Errors, Gap, slopes_of
from fairgate.metrics.estimated.proxy import Proxy, Slice
from fairgate.metrics.estimates import Comparison, Estimates, Interval, Levels, quantile
from fairgate.metrics.gaps import NEGATIVE_MEAN
from fairgate.metrics.sufficiency import overlap_with, unmatched
from fairgate.policy.binding import BoundCheck
from fairgate.policy.schema import Policy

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
        self._levels, self._chance = (
            levels.levels[:, 0],
            Errors(levels.levels, self._proxy.clusters),
        )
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

    def _each(self, value: Floats, reach: Floats, divisor_error: Floats | float = 0) -> Interval:
        """An interval for each assumption."""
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

    def _doubt(self, cases: Interval) -> str | None:
        if 0 < self._proxy.clusters < _FEWEST_AREAS:
            return (
                f"Its errors are {self._errors}, and it takes {_FEWEST_AREAS} to tell a group's "
                "effect from an area's. Use a finer proxy, or name a finer `area`."
            )
        return self._proxy.assumptions.when_undefined if np.isnan(cases).any() else None


class RangedGap(_Ranges, Comparison):
    def __init__(self, subject: Subject, levels: Slice, gap: Gap, name: str) -> None:
        super().__init__(subject, levels, name)
        self._gap = gap

    def interval(self, group: Ints, reference: Ints, z: float) -> Interval:
        return self._span(self._cases(group, reference, z))

    def interval_at_parity(self, largest: int, z: float) -> Interval:
        return self._exactly_at_parity()

    def details(self, group: int, reference: int) -> dict[str, Any]:
        own, other = (self._levels[:, each] for each in (group, reference))
        cases, given = self._cases(group, reference, self._z), self._as_given(group, reference)
        return {
            "group": {"rows": int(self.rows[group])},
            "reference": {"rows": int(self.rows[reference])},
        } | self._details(cases, given, group_level=own, reference_level=other)

    def doubt(self, group: int, reference: int) -> str | None:
        if self.parity == 1 and (self._slice.as_given[[group, reference]] < 0).any():
            return NEGATIVE_MEAN
        return self._doubt(self._cases(group, reference, self._z))

    def describe(self, group: int, reference: int) -> str:
        return _naively(self._as_given(group, reference))

    def _as_given(self, group: int, reference: int) -> Floats:
        return self._gap(self._slice.as_given[group], self._slice.as_given[reference])

    def _cases(self, group: Ints | int, reference: Ints | int, z: float) -> Interval:
        own, other = np.broadcast_arrays(group, reference)
        first, second = self._levels[:, own], self._levels[:, other]
        value, slopes = self._gap(first, second), slopes_of(self._gap, first, second)
        reach = self._chance.reach((own, slopes[0]), (other, slopes[1]), z)
        if self.parity != 1:
            return self._each(value, reach)
        # With the group's level held still, all that moves a ratio is its divisor.
        held = np.array(0.5)
        relative = slopes_of(self._gap, held, second)[1] / self._gap(held, second)
        return self._each(value, reach, self._chance.of_one(other, relative, z))


class RangedSufficiency(RangedGap):
    def doubt(self, group: int, reference: int) -> str | None:
        density = self._proxy.density
        is_apart = unmatched(float(overlap_with(density[reference], density[group])))
        doubt = super().doubt(group, reference)
        if doubt == self._proxy.assumptions.when_undefined:
            doubt = (
                f"The score may all but reveal the group, leaving none alike to compare. {doubt}"
            )
        return is_apart or doubt


class RangedLevels(_Ranges, Levels):
    def interval(self, z: float) -> Interval:
        return self._span(self._cases(np.arange(len(self.rows)), z))

    def interval_at_parity(self, z: float) -> Interval:
        return self._exactly_at_parity()

    def details(self, group: int) -> dict[str, Any]:
        return self._details(self._cases(np.array(group), self._z), self._slice.as_given[group])

    def doubt(self, group: int) -> str | None:
        return self._doubt(self._cases(np.array(group), self._z))

    def describe(self, group: int) -> str:
        return _naively(self._slice.as_given[group])

    def _cases(self, group: Ints, z: float) -> Interval:
        return self._each(self._levels[:, group], self._chance.of_one(group, np.ones(1), z))


def _naively(value: Floats) -> str:
    return f"taking the proxy at its word gives {value:.3g}" if np.isfinite(value) else ""
