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
from fairgate.summaries.triples import Triples, fits_budget, score_buckets, triples

_NO_VARIANCE = 1e-20


@dataclass(frozen=True)
class Concordance:
    rows: int
    bad: int
    support: int
    """A ranking rests on the rarer of the two outcomes, or for amounts, on the claims."""
    auc: float = np.nan
    size: float = np.nan
    """The number of coin flips whose rate would be as precise as this AUC, at the least."""
    hidden: float = 0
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
    score, outcome, count = summaries.policy.score, summaries.policy.outcome, len(summaries.groups)
    assert score
    assert outcome
    buckets = None if fits_budget(summaries) else score_buckets(summaries, count)
    found = triples(summaries, partial(_of_rows, buckets=buckets))
    (scores, group), (good, good_squares, bad, bad_squares) = found.keys, found.sums
    rows, good_rows, bad_rows, amounts, squares = summaries.total(_counts)
    inflation = np.ones(count)
    if not outcome.favourable:
        # How many times more the book's claims vary in size than a group's do, if they do.
        inflation = np.fmax(summaries.shared(claims).tail * amounts**2 / (bad_rows * squares), 1)
    # A stable sort of small integers is a radix sort.
    members = np.split(np.argsort(group, kind="stable"), np.bincount(group, None, count).cumsum())

    def of_group(at: int) -> Concordance:
        counts = int(rows[at]), int(bad_rows[at]), int(min(good_rows[at], bad_rows[at]))
        if not all(counts):
            return Concordance(*counts)
        own = members[at][:: 1 if score.higher_is == "worse" else -1]
        area, size, hidden = _delong(
            _Side.of(good[own], good_squares[own]),
            _Side.of(bad[own], bad_squares[own]),
            None if buckets is None else buckets.is_blurred[scores[own]],
        )
        return Concordance(*counts, area, size / inflation[at], hidden)

    return list(map(of_group, range(count)))


def _weights(batch: Batch) -> tuple[Floats, Floats]:
    """Each row's good and bad. For amounts, a unit of claims is ranked against one of exposure."""
    assert batch.policy.outcome
    is_observed = ~np.isnan(batch.outcome)
    weight = batch.weight * is_observed
    bad = weight * np.where(is_observed, batch.outcome, 0)
    return weight - bad if batch.policy.outcome.favourable else weight * batch.exposure, bad


def _of_rows(batch: Batch, buckets: Bins | None) -> Triples:
    good, bad = _weights(batch)
    score = batch.score if buckets is None else buckets.codes(batch.score)
    group = batch.group.astype(code_type(batch.group_count))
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
