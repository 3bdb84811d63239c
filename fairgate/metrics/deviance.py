"""The mean deviance of a price: Poisson, gamma or Tweedie."""

from functools import partial
from typing import Any

import numpy as np
from scipy.special import xlogy

from fairgate.arrays import Floats
from fairgate.errors import DataError
from fairgate.metrics.calibration import require_forecast
from fairgate.metrics.catalogue.pricing import DevianceOptions
from fairgate.metrics.claims import claims
from fairgate.metrics.estimates import Measurement
from fairgate.metrics.scores import MeanLoss
from fairgate.summaries.batch import Batch
from fairgate.summaries.moments import moments
from fairgate.summaries.strata import Strata
from fairgate.summaries.summaries import Summaries


def deviance(summaries: Summaries, options: DevianceOptions) -> Measurement:
    return Measurement([_Deviance(summaries, options.variance_power)])


class _Deviance(MeanLoss):
    def __init__(self, summaries: Summaries, power: float) -> None:
        book = summaries.shared(claims)
        require_forecast(summaries, book.strata, "deviance")
        loss = partial(_row_deviance, strata=book.strata, power=power)
        super().__init__(moments(summaries, loss), summaries, highest=np.inf)
        self._claims: Floats = book.cells.claims.sum(axis=1)

    @property
    def support(self) -> Floats:
        return self._claims

    def details(self, group: int) -> dict[str, Any]:
        return super().details(group) | {"rows_with_claims": int(self._claims[group])}


def _row_deviance(batch: Batch, strata: Strata, power: float) -> tuple[Floats, Floats]:
    """Of the outcome per unit of exposure, weighted by exposure."""
    is_observed, name = ~np.isnan(batch.outcome), batch.book.dataset.name
    expected = strata.forecast(batch.score)
    actual = np.where(is_observed, batch.outcome / batch.exposure, expected)
    if (expected == 0).any():
        raise DataError(
            f"{name}: some scores rule out any claim, and deviance is undefined there. Put a "
            "floor under the score."
        )
    if power == 2 and (actual == 0).any():
        raise DataError(
            f"{name}: gamma deviance needs outcomes above zero, and some are zero. Use "
            "`family: tweedie`, or name the count of claims as `exposure`."
        )
    return 2 * half_deviance(actual, expected, power), batch.weight * batch.exposure * is_observed


def half_deviance(actual: Floats, expected: Floats, power: float) -> Floats:
    ratio = actual / expected
    if power == 1:
        return np.asarray(xlogy(actual, ratio) - actual + expected)
    if power == 2:
        return ratio - 1 - np.log(ratio)
    excess = (ratio ** (2 - power) / (2 - power) - ratio) / (1 - power) + 1 / (2 - power)
    return expected ** (2 - power) * excess
