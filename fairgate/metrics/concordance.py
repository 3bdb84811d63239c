"""Each group's AUC, with DeLong's variance, from its outcomes at each score."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from fairgate.arrays import Array, Bools, Floats, code_type
from fairgate.metrics.claims import claims
from fairgate.summaries.batch import Batch
from fairgate.summaries.distribution import Bins
from fairgate.summaries.summaries import Summaries
from fairgate.summaries.triples import (
    Triples,
    fits_budget,
    score_buckets,
    smallest_that_fit,
    triples,
)

_NO_VARIANCE = 1e-20
_MOST_HIDDEN = 0.001


@dataclass(frozen=True)
class Concordance:
    rows: int
    bad: int
    support: int
    """A ranking rests on the rarer of the two outcomes, or for amounts, on the claims."""
    auc: float
    size: float
    """The number of coin flips whose rate would be as precise as this AUC, at the least."""
    hidden: float
    """The most by which the order inside buckets can move the AUC."""


class _Side(NamedTuple):
    """One outcome's share at each score, from the best to the worst, and its rows' squares."""

    share: Floats
    squares: Floats

    @classmethod
    def of(cls, weight: Floats, squares: Floats) -> "_Side":
        return cls(weight / weight.sum(), squares / weight.sum() ** 2)


def concordances(summaries: Summaries) -> list[Concordance]:
    """Use it through `summaries.shared`."""
    rows, good_rows, bad_rows, amounts, squares = summaries.total(_counts)
    support, inflation = np.minimum(good_rows, bad_rows), np.ones(len(rows))
    assert summaries.policy.outcome
    if not summaries.policy.outcome.favourable:
        # How many times more the book's claims vary in size than a group's do, if they do.
        inflation = np.fmax(summaries.shared(claims).tail * amounts**2 / (bad_rows * squares), 1)
    buckets = None if fits_budget(summaries) else score_buckets(summaries, len(rows))
    area, size, hidden = found = _ranked(summaries, support > 0, buckets)
    # A group whose scores crowd into a few buckets is ranked again by itself.
    if (again := smallest_that_fit(summaries.groups.rows, hidden > _MOST_HIDDEN)).any():
        found[:, again] = _ranked(summaries, again, None)[:, again]
    counts = np.array([rows, bad_rows, support], int).tolist()
    return list(map(Concordance, *counts, *np.array([area, size / inflation, hidden]).tolist()))


def _ranked(summaries: Summaries, wanted: Bools, buckets: Bins | None) -> Floats:
    """The three figures of `_delong`, for each group that is wanted."""
    assert summaries.policy.score
    found = triples(summaries, partial(_of_rows, wanted=wanted, buckets=buckets))
    (scores, group), (good, good_squares, bad, bad_squares) = found.keys, found.sums
    # A stable sort of small integers is a radix sort.
    members = np.split(np.argsort(group, kind="stable"), np.bincount(group).cumsum())
    figures = np.tile([[np.nan], [np.nan], [0]], len(wanted))
    for at in np.flatnonzero(wanted):
        own = members[at][:: 1 if summaries.policy.score.higher_is == "worse" else -1]
        figures[:, at] = _delong(
            _Side.of(good[own], good_squares[own]),
            _Side.of(bad[own], bad_squares[own]),
            None if buckets is None else buckets.is_blurred[scores[own]],
        )
    return figures


def _weights(batch: Batch) -> tuple[Floats, Floats]:
    """Each row's good and bad. For amounts, a unit of claims is ranked against one of exposure."""
    assert batch.policy.outcome
    is_observed = ~np.isnan(batch.outcome)
    weight = batch.weight * is_observed
    bad = weight * np.where(is_observed, batch.outcome, 0)
    return weight - bad if batch.policy.outcome.favourable else weight * batch.exposure, bad


def _of_rows(batch: Batch, wanted: Bools, buckets: Bins | None) -> Triples:
    rows = slice(None) if wanted.all() else wanted[batch.group]
    good, bad = (each[rows] for each in _weights(batch))
    score = batch.score[rows] if buckets is None else buckets.codes(batch.score[rows])
    group = batch.group[rows].astype(code_type(batch.group_count))
    return Triples([score, group], [good, good**2, bad, bad**2])


def _counts(batch: Batch) -> list[Array]:
    good, bad = _weights(batch)
    amounts = np.where(bad > 0, batch.outcome, 0)
    terms = ~np.isnan(batch.outcome), good > 0, bad > 0, amounts, amounts**2
    return list(map(batch.sum_by_group, terms))


def _delong(good: _Side, bad: _Side, is_blurred: Bools | None) -> tuple[float, float, float]:
    """The AUC, the least that its size can be, and the most that blurred buckets hide of it."""
    good_before = np.cumsum(good.share) - good.share / 2
    bad_after = 1 - np.cumsum(bad.share) + bad.share / 2
    area = float(np.clip(bad.share @ good_before, 0, 1))
    # A pair inside a bucket counts a half, and may truly count 0 or 1.
    hidden = 0 if is_blurred is None else float(good.share @ (bad.share * is_blurred)) / 2
    least = most = 0.0
    for own, other, placement in ((bad, good, good_before), (good, bad, bad_after)):
        deviation = np.abs(placement - area)
        play = other.share * is_blurred / 2 + hidden if hidden and is_blurred is not None else 0
        least += float(own.squares @ np.maximum(deviation - play, 0) ** 2)
        most += float(own.squares @ (deviation + play) ** 2)
    # With a perfect ranking that variance is 0. The rarer outcome's size is the worst case.
    rarer = 1 / max(good.squares.sum(), bad.squares.sum())
    # A few rows that happen to rank alike make it too small as well, so the gain is capped.
    size = rarer * (2 + rarer / 30) if least > _NO_VARIANCE else rarer
    if most > _NO_VARIANCE:
        furthest = min(max(area, 1 - area) + hidden, 1)
        size = min(size, furthest * (1 - furthest) / most)
    return area, float(size), hidden
