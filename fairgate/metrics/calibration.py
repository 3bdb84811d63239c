"""Calibration: each group's actual outcomes over those that its scores lead one to expect."""

from typing import Any

import numpy as np

from fairgate.arrays import Bools, Floats
from fairgate.errors import DataError
from fairgate.metrics.catalogue.pricing import CalibrationOptions
from fairgate.metrics.claims import Claims, OfClaims, claims
from fairgate.metrics.curves import Curve, curves
from fairgate.metrics.estimates import Interval, Levels, Measurement
from fairgate.metrics.totals import Total
from fairgate.summaries.strata import Strata
from fairgate.summaries.summaries import Summaries


def calibration_ratio(summaries: Summaries, options: CalibrationOptions) -> Measurement:
    book = summaries.shared(claims)
    require_forecast(summaries, book.strata, "calibration_ratio")
    overall = _Calibration(book, book.every_stratum, options.absolute, summaries.shared(curves))
    bands = book.bands(calibration_bands(options))
    return book.measurement(
        overall, {name: _Calibration(book, each, options.absolute) for name, each in bands.items()}
    )


def calibration_bands(options: CalibrationOptions) -> list[str]:
    count = options.bands or 1
    return [f"band {at + 1} of {count} of the score" for at in range(count)]


def require_forecast(summaries: Summaries, strata: Strata, metric: str) -> None:
    if not strata.is_forecast:
        raise DataError(
            f"{summaries.portfolio.name}: {metric} reads the score as the expected outcome, so "
            "it needs probabilities from 0 to 1, or for amounts, prices that are not negative "
            "with `higher_is: worse`. For points, use sufficiency_ratio or gini."
        )


class _Calibration(OfClaims, Levels):
    def __init__(
        self, book: Claims, strata: Bools, absolute: bool, curves: list[Curve] | None = None
    ) -> None:
        super().__init__(book, strata)
        self._absolute, self._curves = absolute, curves
        exposure = book.cells.exposure @ strata
        mean_score = np.nan_to_num(book.cells.score @ strata / exposure)
        self._expected = exposure * book.strata.forecast(mean_score)
        self._actual, self._rest = book.total(self._terms), book.total(_of_the_rest(self._terms))
        self._raw = self._actual.value / self._expected
        self._whole = self._actual.value.sum() / self._expected.sum()

    def interval(self, z: float) -> Interval:
        return self._ratio(self._actual, self._rest, z)

    def interval_at_parity(self, z: float) -> Interval:
        own, rest = map(self._book.total_at_parity, (self._terms, _of_the_rest(self._terms)))
        ratio = self._ratio(own, rest, z)
        return Interval(*(end / ratio.value for end in ratio))

    def details(self, group: int) -> dict[str, Any]:
        return {
            "rows_with_claims": int(self._book.cells.claims[group] @ self._strata),
            "actual": self._actual.value[group],
            "expected": self._expected[group],
            "absolute": self._raw[group],
            "relative": self._raw[group] / self._whole,
        } | ({"curve": self._curves[group]} if self._curves else {})

    def describe(self, group: int) -> str:
        if not np.isfinite(self._raw[group]):
            return ""
        words = f"its {self._book.noun} are {self._raw[group]:.1%} of what its scores imply"
        return words if self._absolute else f"{words}, against {self._whole:.1%} for all groups"

    def _ratio(self, own: Total, rest: Total, z: float) -> Interval:
        if self._absolute:
            return Interval(*(end / self._expected for end in own.interval(z)))
        # The group's share of the outcomes, over its share of what was expected.
        expected_share = self._expected / self._expected.sum()
        return Interval(*(1 / (1 + 1 / odds) / expected_share for odds in own.over(rest, z)))


def _of_the_rest(terms: Floats) -> Floats:
    """For each group, the terms of all the others together."""
    return np.asarray(np.maximum(terms.sum(axis=1, keepdims=True) - terms, 0))
