"""Each group's outcomes against its scores, decile by decile, for `details` and the report."""

import numpy as np

from fairgate.metrics.claims import DECILES, claims
from fairgate.metrics.estimates import quantile
from fairgate.summaries.summaries import Summaries

Curve = list[dict[str, float]]


def curves(summaries: Summaries) -> list[Curve]:
    """Use it through `summaries.shared`. A decile with too few claims to publish is left out."""
    book = summaries.shared(claims)
    z = quantile(summaries.policy.statistics.confidence)
    highest = np.inf if book.is_amount or summaries.policy.exposure else 1
    found: list[Curve] = [[] for _ in summaries.groups.labels]
    for decile in range(DECILES):
        strata = book.strata.bands(DECILES) == decile
        exposure = book.cells.exposure @ strata
        score = book.cells.score @ strata / exposure
        rate, low, high = np.minimum(book.total(book.terms(strata)).interval(z) / exposure, highest)

        for group in np.flatnonzero(book.publishable(strata)):
            point = {"mean_score": score, "rate": rate, "low": low, "high": high}
            figures = {name: float(values[group]) for name, values in point.items()}
            found[group].append({"decile": decile + 1, **figures})
    return found
