"""Catches a score whose declared direction the data plainly contradict."""

from collections.abc import Iterator

import numpy as np

from fairgate.arrays import Array, Bools, Floats
from fairgate.errors import DataError
from fairgate.policy.loading import LoadedPolicy
from fairgate.policy.schema import Policy

# A score that ranks at random goes this far backwards once in 2,000 books.
_CLEARLY_BACKWARDS_Z = -3.3


def refuse_backward_score(loaded: LoadedPolicy, roles: dict[str, Array]) -> None:
    policy = loaded.policy
    if not policy.score:
        return
    sign = 1 if policy.score.higher_is == "worse" else -1
    for harm, suspect, z in _trends(policy, roles):
        if sign * z < _CLEARLY_BACKWARDS_Z:
            raise DataError(
                f"{loaded.document.place('score', 'higher_is')}: the score runs backwards. It has "
                f"`higher_is: {policy.score.higher_is}`, yet the rows that it rates better have "
                f"clearly more {harm}. Check `higher_is` and `{suspect}`."
            )


def _trends(policy: Policy, roles: dict[str, Array]) -> Iterator[tuple[str, str, float]]:
    """Each harm, the key that defines it, and the z statistic of its rise with the score."""
    assert policy.score
    score = roles["score"]
    if policy.outcome:
        counted = ~np.isnan(roles["outcome"]) & (roles.get("exposure", 1) > 0)
        rows = slice(None) if counted.all() else counted
        outcome = roles["outcome"][rows]
        if len(outcome) and policy.outcome.favourable:
            z = _association(_is_high(score[rows]), outcome > 0)
            yield "unfavourable outcomes", "outcome.favourable", z
        elif len(outcome):
            exposure = roles["exposure"][rows] if "exposure" in roles else np.ones(len(outcome))
            rate = score[rows] / exposure if policy.score.basis == "total" else score[rows]
            yield "claims", "outcome.column", _excess(_is_high(rate), outcome, exposure)
    if policy.decision and policy.decision.column:
        z = _association(_is_high(score), ~roles["favoured"])
        yield "unfavourable decisions", "decision.favourable", z


def _is_high(score: Floats) -> Bools:
    return score > float(score.mean())


def _excess(chosen: Bools, amount: Floats, exposure: Floats) -> float:
    """The z statistic of the chosen rows' amounts, against their share of the exposure."""
    if not amount.any() or chosen.all() or not chosen.any():
        return 0.0
    share = exposure @ chosen / exposure.sum()
    residual = amount - exposure * (amount.sum() / exposure.sum())
    excess, squares = residual @ chosen, np.square(residual, out=residual)
    total, among_chosen = squares.sum(), squares @ chosen
    # A few rows with no claims look too steady by their own variance, so the book's is a floor.
    own = (1 - share) ** 2 * among_chosen + share**2 * (total - among_chosen)
    variance = max(own, share * (1 - share) * total)
    return float(excess / np.sqrt(variance)) if variance else 0.0


def _association(first: Bools, second: Bools) -> float:
    """The z statistic of a two-by-two table. Unlike AUC it needs no sort."""
    size = len(first)
    a, b, both = (np.count_nonzero(rows) / size for rows in (first, second, first & second))
    spread = a * (1 - a) * b * (1 - b)
    return float((both - a * b) * np.sqrt(size / spread)) if spread else 0.0
