"""Totals of claims, with intervals that hold for few claims and for heavy-tailed amounts."""

from typing import NamedTuple

import numpy as np

from fairgate.arrays import Bools, Floats
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.metrics.estimates import Interval
from fairgate.metrics.gaps import RATIO, Side, compare
from fairgate.policy.roles import Outcome
from fairgate.summaries.experience import Experience, experience
from fairgate.summaries.strata import Strata, score_strata
from fairgate.summaries.summaries import Summaries

DECILES = 10
# A decile's mean claim is drawn towards the book's, as if by this many more claims.
_BORROWED_CLAIMS = 200


class Total(NamedTuple):
    """Sums of outcomes. Arrays of one shape."""

    value: Floats
    least: Floats
    most: Floats
    """`least` and `most` are the sum if the unobserved rows had no claims, or all had."""
    dispersion: Floats
    """Variance over mean: 1 for a Poisson count."""

    def interval(self, z: float) -> Interval:
        if z == 0:
            return Interval(self.value, self.least, self.most)
        low = np.fmin(np.fmax(self._limit(self.least, -z), 0), self.least)
        return Interval(self.value, low, self._limit(self.most + self.dispersion, z))

    def over(self, other: "Total", z: float) -> Interval:
        """The ratio to a total of other rows."""
        first, second = (Side(each.interval(z), each.interval(0)) for each in (self, other))
        return compare(first, second, RATIO)

    def _limit(self, total: Floats, z: float) -> Floats:
        """Byar's Poisson limit, for the count that would be as precise as this total."""
        count = total / self.dispersion
        limit: Floats = count * (1 - 1 / (9 * count) + z / (3 * np.sqrt(count))) ** 3
        return limit * self.dispersion


class Claims:
    """Adds up cells of a grouping's experience, and says how far chance could move the sum."""

    def __init__(self, cells: Experience, strata: Strata, outcome: Outcome) -> None:
        self.cells, self.strata, self.is_amount = cells, strata, not outcome.favourable
        self.noun = "claims" if self.is_amount else "unfavourable outcomes"
        self.every_stratum = np.ones(len(strata), dtype=bool)
        self._deciles = strata.bands(DECILES)
        observed_base = cells.base - cells.unobserved_base
        rate = _share(self._pooled(cells.outcome), self._pooled(observed_base))
        fitted = rate * _share(cells.outcome.sum(axis=1), observed_base @ rate)[:, None]
        residual = np.maximum(
            cells.outcome_squares
            - 2 * fitted * cells.outcome_by_base
            + fitted**2 * cells.base_squares,
            0,
        )
        size, self.tail = self._claim_sizes()
        unexplained = _share(self._pooled(residual), self._pooled(cells.outcome_squares))
        largest = outcome.cap or (size.max() * self.tail if self.is_amount else 1)
        unknown = largest * cells.unobserved_weight
        self._terms = np.array(
            [
                cells.outcome + np.minimum(fitted * cells.unobserved_base, unknown),
                cells.outcome,
                cells.outcome + unknown,
                size * cells.claim_weight,
                cells.base * rate,
                residual,
                unexplained * cells.outcome_squares,
                unexplained * self.tail * size**2 * cells.claim_weight_squares,
                unexplained * self.tail * size * cells.base * rate * self._typical_weight(),
            ]
        )
        frequency = _share(self._pooled(cells.claims), self._pooled(observed_base))
        self._expected_claims = cells.base * frequency
        self.obstacle = None
        if self.is_amount and not outcome.cap and cells.unobserved.any():
            self.obstacle = (
                "Some amounts are unobserved, and could be of any size. Bound them with "
                "`outcome: {cap: ...}`, or limit the check with `where`."
            )

    def terms(self, strata: Bools) -> Floats:
        """What `total` adds up, indexed by term, group and chosen stratum."""
        return self._terms[:, :, strata]

    @staticmethod
    def total(terms: Floats, share: Floats | float = 1) -> Total:
        """The sum over strata, counting a share of each.

        Few claims often miss the long tail and so look too precise. The variance is therefore
        never less than if the claims varied in size as much as the whole book's do.
        """
        value, least, most, if_typical, at_parity = (terms[:5] * share).sum(axis=-1)
        own, pooled, borrowed, variance_at_parity = (terms[5:] * share**2).sum(axis=-1)
        variance = np.maximum(np.maximum(own, pooled), borrowed * (least / if_typical) ** 2)
        dispersion = np.fmax(_share(variance, least), variance_at_parity / at_parity)
        # Outcomes that the score foretells exactly leave no variance to divide by.
        return Total(value, least, most, np.maximum(dispersion, 1e-12 * value))

    @staticmethod
    def total_at_parity(terms: Floats) -> Total:
        """As `total` would be if every group were like the rest at each score."""
        value, variance = terms[[4, 8]].sum(axis=-1)
        return Total(value, value, value, np.maximum(variance / value, 1e-12 * value))

    def rows(self, strata: Bools) -> Floats:
        rows: Floats = (self.cells.rows - self.cells.unobserved) @ strata
        return rows

    def support(self, strata: Bools) -> Floats:
        """The claims to expect at those scores. A group with far fewer is not thereby small."""
        return np.asarray(np.minimum(self.rows(strata), self._expected_claims @ strata))

    def publishable(self, strata: Bools) -> Bools:
        counts = self.cells.claims @ strata if self.is_amount else self.rows(strata)
        return np.asarray(counts >= FEWEST_PUBLISHED_ROWS)

    def bands(self, count: int, name: str) -> dict[str, Bools]:
        """The strata of each band that is neither empty nor the whole range."""
        band_of, rows = self.strata.bands(count), self.cells.rows.sum(axis=0)
        return {
            name.format(band + 1): band_of == band
            for band in range(count)
            if 0 < rows @ (band_of == band) < rows.sum()
        }

    def _pooled(self, cells: Floats) -> Floats:
        """For each stratum, the whole book's sum in its decile."""
        return np.bincount(self._deciles, cells.sum(axis=0))[self._deciles].astype(np.float64)

    def _claim_sizes(self) -> tuple[Floats, float]:
        """Each stratum's mean claim, and the mean square of claims in units of that mean."""
        cells = self.cells
        mean = cells.outcome.sum() / cells.claim_weight.sum() if cells.claims.any() else 1
        own = _share(self._pooled(cells.outcome), self._pooled(cells.claim_weight))
        claims = self._pooled(cells.claims)
        size = (claims * own + _BORROWED_CLAIMS * mean) / (claims + _BORROWED_CLAIMS)
        first, second = (cells.outcome / size).sum(), (cells.size_squares / size**2).sum()
        return size, float(np.fmax(second * cells.claim_weight.sum() / first**2, 1))

    def _typical_weight(self) -> Floats:
        """Of a claim in each group, or in the book for a group that has none."""
        squares, weight = self.cells.claim_weight_squares, self.cells.claim_weight
        own = squares.sum(axis=1, keepdims=True) / weight.sum(axis=1, keepdims=True)
        return np.asarray(np.where(np.isnan(own), squares.sum() / weight.sum(), own))


def claims(summaries: Summaries) -> Claims:
    """Use it through `summaries.shared`."""
    assert summaries.policy.outcome
    strata = summaries.shared(score_strata)
    return Claims(summaries.shared(experience), strata, summaries.policy.outcome)


def _share(part: Floats, whole: Floats) -> Floats:
    return np.where(whole > 0, part / whole, 0)
