"""How well the score ranks outcomes: AUC and Gini."""

from typing import Any

import numpy as np

from fairgate.arrays import Floats
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.metrics.concordance import concordances
from fairgate.metrics.estimates import Interval, Levels, Measurement
from fairgate.metrics.proportions import wilson
from fairgate.summaries.summaries import Summaries
from fairgate.summaries.triples import BUCKETED, WHEN_BUCKETED


def auc(summaries: Summaries, _: Any) -> Measurement:
    return Measurement([_Ranking(summaries, as_gini=False)])


def gini(summaries: Summaries, _: Any) -> Measurement:
    return Measurement([_Ranking(summaries, as_gini=True)])


class _Ranking(Levels):
    when_rounded = WHEN_BUCKETED

    def __init__(self, summaries: Summaries, *, as_gini: bool) -> None:
        self._groups, self._as_gini = summaries.shared(concordances), as_gini
        self.rows = np.array([each.rows for each in self._groups], dtype=float)
        self._is_amount = not (summaries.policy.outcome and summaries.policy.outcome.favourable)
        self._unobserved = summaries.groups.rows - self.rows

    @property
    def support(self) -> Floats:
        return np.array([each.support for each in self._groups], dtype=float)

    def interval(self, z: float) -> Interval:
        area, size, hidden = np.array([(g.auc, g.size, g.hidden) for g in self._groups]).T
        least, most = np.clip([area - hidden, area + hidden], 0, 1)
        interval = Interval(area, wilson(least, size, z).low, wilson(most, size, z).high)
        return Interval(*(2 * end - 1 for end in interval)) if self._as_gini else interval

    def details(self, group: int) -> dict[str, Any]:
        each = self._groups[group]
        counts = {"auc": each.auc, "favourable": each.rows - each.bad, "unfavourable": each.bad}
        if self._is_amount:
            counts = {"rows_with_claims": each.bad}
        bound = {"bucketing_bound": each.hidden * (2 if self._as_gini else 1)}
        return (
            counts | {"unobserved": int(self._unobserved[group])} | (bound if each.hidden else {})
        )

    def describe(self, group: int) -> str:
        clauses = {
            "only rows with an outcome count": self._unobserved[group],
            BUCKETED: self._groups[group].hidden,
        }
        return "; ".join(clause for clause, applies in clauses.items() if applies)

    def doubt(self, group: int) -> str | None:
        if self.support[group] < FEWEST_PUBLISHED_ROWS:
            which = "claims" if self._is_amount else "each outcome"
            return f"A ranking needs at least {FEWEST_PUBLISHED_ROWS} rows with {which}."
        return None
