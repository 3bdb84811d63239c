"""How well the score ranks outcomes: AUC and Gini."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fairgate.arrays import Floats, code_type
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.metrics.claims import claims
from fairgate.metrics.estimates import Interval, Levels, Measurement
from fairgate.metrics.proportions import wilson
from fairgate.summaries.summaries import Summaries


def auc(summaries: Summaries, _: Any) -> Measurement:
    return Measurement([_Ranking(summaries, as_gini=False)])


def gini(summaries: Summaries, _: Any) -> Measurement:
    return Measurement([_Ranking(summaries, as_gini=True)])


@dataclass(frozen=True)
class _Concordance:
    auc: float
    size: float
    """The number of coin flips whose rate would be as precise as this AUC."""
    rows: int
    bad: int
    support: int
    """A ranking rests on the rarer of the two outcomes, or for amounts, on the claims."""


class _Ranking(Levels):
    def __init__(self, summaries: Summaries, *, as_gini: bool) -> None:
        self._groups, self._as_gini = summaries.shared(_concordances), as_gini
        self.rows = np.array([each.rows for each in self._groups], dtype=float)
        self._is_amount = not (summaries.policy.outcome and summaries.policy.outcome.favourable)
        self._unobserved = summaries.groups.rows - self.rows

    @property
    def support(self) -> Floats:
        return np.array([each.support for each in self._groups], dtype=float)

    def interval(self, z: float) -> Interval:
        area, size = np.array([(each.auc, each.size) for each in self._groups]).T
        interval = wilson(area, size, z)
        return Interval(*(2 * end - 1 for end in interval)) if self._as_gini else interval

    def details(self, group: int) -> dict[str, Any]:
        each = self._groups[group]
        counts = {"auc": each.auc, "favourable": each.rows - each.bad, "unfavourable": each.bad}
        if self._is_amount:
            counts = {"rows_with_claims": each.bad}
        return counts | {"unobserved": int(self._unobserved[group])}

    def describe(self, group: int) -> str:
        return "only rows with an outcome count" if self._unobserved[group] else ""

    def doubt(self, group: int) -> str | None:
        if self.support[group] < FEWEST_PUBLISHED_ROWS:
            which = "claims" if self._is_amount else "each outcome"
            return f"A ranking needs at least {FEWEST_PUBLISHED_ROWS} rows with {which}."
        return None


def _concordances(summaries: Summaries) -> list[_Concordance]:
    assert summaries.policy.score
    assert summaries.policy.outcome
    rows, count = summaries.in_score_order(), len(summaries.groups)
    # Rows with no outcome go to one more group. A stable sort of small integers is a radix sort.
    group = np.where(np.isnan(rows.outcome), count, rows.group).astype(code_type(count))
    order = np.argsort(group, kind="stable")
    ends = np.cumsum(np.bincount(group, minlength=count + 1))[:-1]
    from_best = 1 if summaries.policy.score.higher_is == "worse" else -1
    members = [part[::from_best] for part in np.split(order, ends)[:count]]
    bad = rows.weight * rows.outcome
    if summaries.policy.outcome.favourable:
        good = rows.weight - bad
        return [_concordance(rows.score[m], good[m], bad[m]) for m in members]
    # For amounts, a unit of claims is ranked against a unit of exposure.
    good, tail = rows.weight * rows.exposure, summaries.shared(claims).tail
    return [
        _concordance(rows.score[m], good[m], bad[m], _missed_tail(rows.outcome[m], tail))
        for m in members
    ]


def _missed_tail(amounts: Floats, books_tail: float) -> float:
    """How many times more the book's claims vary in size than these do, if they do."""
    own = np.count_nonzero(amounts) * (amounts @ amounts) / amounts.sum() ** 2
    return float(np.fmax(books_tail / own, 1))


def _concordance(
    score: Floats, good_weight: Floats, bad_weight: Floats, inflation: float = 1
) -> _Concordance:
    """DeLong's estimate and variance, for rows sorted from the best score to the worst."""
    rows, bad_rows = len(score), int(np.count_nonzero(bad_weight))
    support = min(int(np.count_nonzero(good_weight)), bad_rows)
    if not support:
        return _Concordance(np.nan, np.nan, rows, bad_rows, support)
    ties = np.flatnonzero(np.append(True, score[1:] != score[:-1]))
    shares = [part / part.sum() for part in (good_weight, bad_weight)]
    good, bad = (np.add.reduceat(share, ties) for share in shares)
    good_squares, bad_squares = (np.add.reduceat(share**2, ties) for share in shares)
    good_before = np.cumsum(good) - good / 2
    bad_after = 1 - np.cumsum(bad) + bad / 2
    area = float(np.clip(bad @ good_before, 0, 1))
    variance = bad_squares @ (good_before - area) ** 2 + good_squares @ (bad_after - area) ** 2
    # With a perfect ranking that variance is 0. The rarer outcome's size is the worst case.
    rarer = 1 / max(good_squares.sum(), bad_squares.sum())
    size = area * (1 - area) / variance if variance > 1e-20 else rarer
    # A few rows that happen to rank alike make it too small as well, so the gain is capped.
    size = min(size, rarer * (2 + rarer / 30)) / inflation
    return _Concordance(area, float(size), rows, bad_rows, support)
