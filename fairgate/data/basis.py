"""Catches a score whose declared `basis` the data plainly contradict."""

import numpy as np

from fairgate.arrays import Array
from fairgate.errors import DataError
from fairgate.policy.loading import LoadedPolicy

_CLEARLY_Z = 3.3
# Exposures that differ by less than about 15% cannot tell a total from a rate.
_LEAST_LOG_SPREAD = 0.15
_MISTAKES = {
    "rate": "grows in step with the exposure, as a total for the row does. Write `basis: total`.",
    "total": (
        "hardly grows with the exposure, so it looks like a rate. Write `basis: rate`, or remove "
        "`exposure` if the price really does not depend on it."
    ),
}


def refuse_wrong_basis(loaded: LoadedPolicy, roles: dict[str, Array]) -> None:
    """Against exposure, on log scales, a total has a slope near 1 and a rate a slope near 0."""
    score = loaded.policy.score
    if not (score and score.basis and "exposure" in roles):
        return
    is_positive = (roles["score"] > 0) & (roles["exposure"] > 0)
    rows = slice(None) if is_positive.all() else is_positive
    price, exposure = np.log(roles["score"][rows]), np.log(roles["exposure"][rows])
    if len(price) < 3 or exposure.std() < _LEAST_LOG_SPREAD:
        return
    price -= price.mean()
    exposure -= exposure.mean()
    spread = exposure @ exposure
    slope = price @ exposure / spread
    error = np.sqrt(max(price @ price / spread - slope**2, 0) / (len(price) - 2))
    towards_the_other = slope - 0.5 if score.basis == "rate" else 0.5 - slope
    if towards_the_other > _CLEARLY_Z * error:
        raise DataError(
            f"{loaded.document.place('score', 'basis')}: the score has `basis: {score.basis}`, "
            f"yet it {_MISTAKES[score.basis]}"
        )
