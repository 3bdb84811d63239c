"""Catches a score whose declared direction the data plainly contradict."""

import numpy as np

from fairgate.arrays import Array, Bools
from fairgate.errors import DataError
from fairgate.policy.loading import LoadedPolicy

# A score that ranks at random goes this far backwards once in 2,000 books.
_CLEARLY_BACKWARDS_Z = -3.3


def refuse_backward_score(loaded: LoadedPolicy, roles: dict[str, Array]) -> None:
    policy = loaded.policy
    if not policy.score:
        return
    score = roles["score"]
    harms: dict[str, tuple[Array, Bools]] = {}
    if policy.outcome and policy.outcome.favourable:
        observed = ~np.isnan(roles["outcome"])
        rows = slice(None) if observed.all() else observed
        harms["outcome"] = score[rows], roles["outcome"][rows] > 0
    if policy.decision and policy.decision.column:
        harms["decision"] = score, ~roles["favoured"]
    sign = 1 if policy.score.higher_is == "worse" else -1
    for role, (scores, harmed) in harms.items():
        if (
            len(scores)
            and sign * _association(scores > scores.mean(), harmed) < _CLEARLY_BACKWARDS_Z
        ):
            raise DataError(
                f"{loaded.document.place('score', 'higher_is')}: the score runs backwards. It has "
                f"`higher_is: {policy.score.higher_is}`, yet the rows that it rates better have "
                f"clearly more unfavourable {role}s. Check `higher_is` and `{role}.favourable`."
            )


def _association(first: Bools, second: Bools) -> float:
    """The z statistic of a two-by-two table. Unlike AUC it needs no sort."""
    size = len(first)
    a, b, both = (np.count_nonzero(rows) / size for rows in (first, second, first & second))
    spread = a * (1 - a) * b * (1 - b)
    return float((both - a * b) * np.sqrt(size / spread)) if spread else 0.0
