"""Sufficiency: at the same score, the same expected outcome.

The estimate is Mantel and Haenszel's ratio over strata of the score. It does not assume that the
score equals the risk, so a loading on the price is no breach.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache
from math import erfc, sqrt
from typing import Any

import numpy as np

from fairgate.arrays import Bools, Floats, Ints
from fairgate.metrics.catalogue.pricing import SufficiencyOptions
from fairgate.metrics.claims import DECILES, Claims, OfClaims, claims
from fairgate.metrics.curves import Curve, curves
from fairgate.metrics.estimates import Comparison, Interval, Measurement
from fairgate.metrics.matches import Matches
from fairgate.metrics.totals import Total
from fairgate.summaries.summaries import Summaries

# A group's rows are matched where the reference is at least a twentieth as dense.
_THINNEST_MATCH = 20
_LEAST_OVERLAP = 0.8
_MOST_IMBALANCE = 0.05
_PLAINLY_Z, _PLAINLY_FEWER = 3, 0.85
_MOST_PAIRS_KEPT = 1 << 20
SUFFICIENCY_BANDS = [
    ["lower half of the score", "upper half of the score"],
    [f"decile {at + 1} of the score" for at in range(DECILES)],
]


def sufficiency_ratio(summaries: Summaries, options: SufficiencyOptions) -> Measurement:
    book = summaries.shared(claims)
    bands = {name: each for names in SUFFICIENCY_BANDS for name, each in book.bands(names).items()}
    # The judge reads one band after another, so few of their tables need be kept at once.
    matches = lru_cache(max(_MOST_PAIRS_KEPT // len(summaries.groups) ** 2, 1))(
        _Sufficiency.matches
    )
    return book.measurement(
        _Overall(book, matches, summaries.shared(curves), options.extrapolate),
        {name: _Sufficiency(book, matches, strata) for name, strata in bands.items()},
    )


def overlap_with(reference: Floats, density: Floats) -> Floats:
    """From shares by stratum, the share that lies at scores which the reference has too."""
    return np.asarray(np.minimum(density, _THINNEST_MATCH * reference).sum(axis=-1))


def unmatched(overlap: float, imbalance: float = 0) -> str | None:
    if overlap < _LEAST_OVERLAP or imbalance > _MOST_IMBALANCE:
        return (
            "Too much of the group has scores that the reference hardly ever has, so like "
            "cannot be compared with like. Use calibration_ratio, or another reference."
        )
    return None


class _Sufficiency(OfClaims, Comparison):
    parity = 1

    def __init__(self, book: Claims, matches: "_MatchesOf", strata: Bools) -> None:
        super().__init__(book, strata)
        self._matches = matches
        self._base = book.cells.base[:, strata]
        self._exposure = exposure = book.cells.exposure[:, strata]
        self._log_trend = np.nan_to_num(np.log(self._base / exposure))
        self._density = np.nan_to_num(exposure / exposure.sum(axis=1, keepdims=True))
        self._overlaps: dict[int, Floats] = {}

    def interval(self, group: Ints, reference: Ints, z: float) -> Interval:
        own, other = self._matches(self).between(group, reference)
        return own.over(other, z)

    def interval_at_parity(self, largest: int, z: float) -> Interval:
        each = self._book.total_at_parity(self._terms)
        ratio = each.over(Total(*(field[largest] for field in each)), z)
        return Interval(*(end / ratio.value for end in ratio))

    def differs(self, group: Ints, reference: Ints, z: float) -> bool:
        """Where scores differ inside the strata, the gap must be too wide for that to explain."""
        _, low, high = self.interval(group, reference, z)
        allowance = np.exp(self._imbalance(int(group), int(reference)))
        return bool(low > allowance or high < 1 / allowance)

    def describe(self, group: int, reference: int) -> str:
        own, other = self._totals(group, reference)
        gap = own.value / other.value - 1
        if not np.isfinite(gap):
            return ""
        side = "lower" if gap < 0 else "higher"
        return f"at equal scores, its {self._book.noun} are {abs(gap):.1%} {side}"

    def details(self, group: int, reference: int) -> dict[str, Any]:
        own, other = self._totals(group, reference)
        return {
            side: {
                "rows": int(self.rows[each]),
                "rows_with_claims": int(self._book.cells.claims[each] @ self._strata),
                "matched_outcome": total.value,
            }
            for side, each, total in (("group", group, own), ("reference", reference, other))
        } | {"overlap": self._overlap(group, reference)}

    def comparable(self, group: Ints, reference: Ints) -> Bools:
        return overlap_with(self._density[reference], self._density[group]) >= _LEAST_OVERLAP

    def _totals(self, group: int, reference: int) -> tuple[Total, Total]:
        return self._matches(self).between(np.array(group), np.array(reference))

    def _overlap(self, group: int, reference: int) -> float:
        """The share of the group's exposure at scores that the reference has too."""
        if reference not in self._overlaps:
            self._overlaps[reference] = overlap_with(self._density[reference], self._density)
        return float(self._overlaps[reference][group])

    def _imbalance(self, group: int, reference: int) -> float:
        """The gap in score that is left inside the strata, on a log scale."""
        own, other = self._base[group], self._base[reference]
        weight = np.fmax(own * (other / (own + other)), 0)
        gaps = np.where(weight > 0, self._log_trend[group] - self._log_trend[reference], 0)
        return float(abs((weight * gaps).sum() / weight.sum()))

    def matches(self) -> Matches:
        return Matches(self._terms, self._base)


_MatchesOf = Callable[[_Sufficiency], Matches]


class _Overall(_Sufficiency):
    def __init__(
        self, book: Claims, matches: _MatchesOf, curves: list[Curve], extrapolate: bool
    ) -> None:
        super().__init__(book, matches, book.every_stratum)
        self._curves, self._extrapolate = curves, extrapolate

    def doubt(self, group: int, reference: int) -> str | None:
        if self._overcharged_beyond(group, reference) or self._overcharged_beyond(reference, group):
            return (
                "One side has scores worse than any that the other has, and far fewer "
                f"{self._book.noun} there than those scores imply. Look for a surcharge."
            )
        overlap = 1 if self._extrapolate else self._overlap(group, reference)
        return unmatched(overlap, self._imbalance(group, reference))

    def details(self, group: int, reference: int) -> dict[str, Any]:
        details = super().details(group, reference)
        details["group"]["curve"] = self._curves[group]
        details["reference"]["curve"] = self._curves[reference]
        return details | {"p_value": self._p_value(group, reference)}

    def _overcharged_beyond(self, one: int, other: int) -> bool:
        """A steep surcharge lifts rows out of the other side's range, where no stratum tests them.

        They are held against its dearest quarter instead. A fixed fee would raise claims over
        price from there on, and so does not explain a fall.
        """
        base, density, worst_first = self._base[[one, other]], self._density, self._worst_first
        is_beyond = density[one] > _THINNEST_MATCH * density[other]
        if not (is_beyond.any() and self._book.strata.is_forecast):
            return False
        dearest = np.zeros(len(worst_first), dtype=bool)
        dearest[worst_first] = (
            base[1, worst_first].cumsum() - base[1, worst_first] < base[1].sum() / 4
        )
        alone = np.nan_to_num(1 - _THINNEST_MATCH * density[other] / density[one]).clip(0, 1)
        shares = np.array([alone * dearest, dearest])
        totals = self._book.total(self._terms[:, [one, other]], shares)
        own, theirs = (Total(*side) for side in zip(*totals, strict=True))
        expected = np.divide(*(base * shares).sum(axis=1))
        value, _, high = own.over(theirs, _PLAINLY_Z)
        return bool(high < expected and value < _PLAINLY_FEWER * expected)

    @cached_property
    def _worst_first(self) -> Ints:
        return np.argsort(-np.nan_to_num(self._base.sum(axis=0) / self._exposure.sum(axis=0)))

    def _p_value(self, group: int, reference: int) -> float:
        """A score test of equality: the two totals then have the same mean."""
        own, other = self._totals(group, reference)
        gap = max(own.least - other.most, other.least - own.most, 0)
        variance = own.value * other.dispersion + other.value * own.dispersion
        return erfc(gap / np.sqrt(variance) / sqrt(2))
