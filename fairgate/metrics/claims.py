"""Sums of claims over strata of the score, with variances that allow for heavy-tailed amounts."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fairgate.arrays import Bools, Floats
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.metrics.estimates import Comparison, Estimates, Levels, Measurement
from fairgate.metrics.totals import Total
from fairgate.policy.roles import Outcome
from fairgate.summaries.experience import Experience, experience
from fairgate.summaries.strata import Strata, score_strata
from fairgate.summaries.summaries import Summaries

DECILES = 10
# A decile's mean claim is drawn towards the book's, as if by this many more claims.
_BORROWED_CLAIMS = 200
_HEAVY_TAIL = 3


class _Terms(NamedTuple):
    """Each is indexed by group and stratum. The first five are amounts, and the rest variances."""

    value: Floats
    least: Floats
    most: Floats
    if_typical: Floats
    """The amount if each claim were of the book's mean size."""
    at_parity: Floats
    own_variance: Floats
    """The sandwich estimate."""
    pooled_variance: Floats
    """If the score explained as much of these outcomes as it does of the book's."""
    variance_if_typical: Floats
    variance_at_parity: Floats


_AMOUNTS = _Terms._fields.index("own_variance")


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
        dispersion = unexplained * self.tail * size
        terms = _Terms(
            value=cells.outcome + np.minimum(fitted * cells.unobserved_base, unknown),
            least=cells.outcome,
            most=cells.outcome + unknown,
            if_typical=size * cells.claim_weight,
            at_parity=cells.base * rate,
            own_variance=residual,
            pooled_variance=unexplained * cells.outcome_squares,
            variance_if_typical=dispersion * size * cells.claim_weight_squares,
            variance_at_parity=dispersion * cells.base * rate * self._typical_weight(),
        )
        self._terms = np.array(terms)
        frequency = _share(self._pooled(cells.claims), self._pooled(observed_base))
        self.expected_claims = cells.base * frequency
        self._is_uncapped = self.is_amount and not outcome.cap

    def measurement(
        self, overall: Levels | Comparison, bands: Mapping[str, Levels | Comparison]
    ) -> Measurement:
        obstacle, hint = None, ""
        if self._is_uncapped and self.cells.unobserved.any():
            obstacle = (
                "Some amounts are unobserved, and could be of any size. Bound them with "
                "`outcome: {cap: ...}`, or limit the check with `where`."
            )
        if self._is_uncapped and self.tail > _HEAVY_TAIL:
            hint = "A few large claims make much of the noise: `outcome: {cap: ...}` would cut it."
        return Measurement([overall], bands, obstacle, when_too_small=hint)

    def terms(self, strata: Bools) -> Floats:
        """What `total` adds up, indexed by term, group and chosen stratum."""
        return self._terms[:, :, strata]

    @staticmethod
    def total(terms: Floats, share: Floats | float = 1) -> Total:
        """The sum over strata, counting a share of each."""
        return Claims._total(_summed(terms, share))

    @staticmethod
    def totals(terms: Floats, shares: Floats) -> Total:
        """Several of `total` for each group: `shares` is indexed by group, stratum and total."""
        amounts, variances = np.split(terms.swapaxes(0, 1), [_AMOUNTS], axis=1)
        sums = (amounts @ shares).swapaxes(0, 1), (variances @ shares**2).swapaxes(0, 1)
        return Claims._total(_Terms(*sums[0], *sums[1]))

    @staticmethod
    def _total(sums: _Terms) -> Total:
        """Few claims often miss the long tail and so look too precise.

        The variance is therefore never less than if the claims varied in size as much as the
        whole book's do.
        """
        borrowed = sums.variance_if_typical * _share(sums.least, sums.if_typical) ** 2
        variance = np.maximum(np.maximum(sums.own_variance, sums.pooled_variance), borrowed)
        at_parity = sums.variance_at_parity / sums.at_parity
        dispersion = np.fmax(_share(variance, sums.least), at_parity)
        # Outcomes that the score foretells exactly leave no variance to divide by.
        return Total(sums.value, sums.least, sums.most, np.maximum(dispersion, 1e-12 * sums.value))

    @staticmethod
    def total_at_parity(terms: Floats) -> Total:
        """As `total` would be if every group were like the rest at each score."""
        sums = _summed(terms, 1)
        value, variance = sums.at_parity, sums.variance_at_parity
        return Total(value, value, value, np.maximum(variance / value, 1e-12 * value))

    def rows(self, strata: Bools) -> Floats:
        rows: Floats = (self.cells.rows - self.cells.unobserved) @ strata
        return rows

    def publishable(self, strata: Bools) -> Bools:
        counts = self.cells.claims @ strata if self.is_amount else self.rows(strata)
        return np.asarray(counts >= FEWEST_PUBLISHED_ROWS)

    def bands(self, names: list[str]) -> dict[str, Bools]:
        """The strata of each equal band that is neither empty nor the whole range."""
        band_of, rows = self.strata.bands(len(names)), self.cells.rows.sum(axis=0)
        return {
            name: band_of == band
            for band, name in enumerate(names)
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


class OfClaims(Estimates):
    """Estimates that rest on the claims in some strata."""

    def __init__(self, book: Claims, strata: Bools) -> None:
        self._book, self._strata, self._terms = book, strata, book.terms(strata)
        self.rows = book.rows(strata)

    @cached_property
    def support(self) -> Floats:
        """The claims to expect at those scores. A group with far fewer is not thereby small."""
        return np.asarray(np.minimum(self.rows, self._book.expected_claims @ self._strata))

    @property
    def publishable(self) -> Bools:
        return self._book.publishable(self._strata)


def claims(summaries: Summaries) -> Claims:
    """Use it through `summaries.shared`."""
    assert summaries.policy.outcome
    strata = summaries.shared(score_strata)
    return Claims(summaries.shared(experience), strata, summaries.policy.outcome)


def _summed(terms: Floats, share: Floats | float) -> _Terms:
    amounts, variances = terms[:_AMOUNTS], terms[_AMOUNTS:]
    return _Terms(*(amounts * share).sum(axis=-1), *(variances * share**2).sum(axis=-1))


def _share(part: Floats, whole: Floats) -> Floats:
    return np.where(whole > 0, part / whole, 0)
