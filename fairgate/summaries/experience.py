"""Claims and exposure by group and stratum of the score: all that sufficiency and calibration need.

A claim is a row with an adverse outcome: a default, or an amount above zero.
"""

from dataclasses import dataclass, fields

import numpy as np

from fairgate.arrays import Array, Floats, Ints
from fairgate.summaries.batch import Batch
from fairgate.summaries.strata import Strata, score_strata
from fairgate.summaries.summaries import Summaries

Term = tuple[slice | Ints, Array]
"""The rows of a batch that add to a sum, and what each of them adds."""


@dataclass(frozen=True)
class Experience:
    """Sums, indexed by group and then stratum. All but `rows` and `claims` are weighted."""

    rows: Floats
    exposure: Floats
    score: Floats
    base: Floats
    """Exposure times the score's trend: what outcomes inside a stratum are in proportion to."""
    base_squares: Floats
    """Of the rows that have an outcome."""
    claims: Floats
    claim_weight: Floats
    claim_weight_squares: Floats
    outcome: Floats
    outcome_squares: Floats
    outcome_by_base: Floats
    size_squares: Floats
    """Squared outcomes times the weight, where `outcome_squares` squares the weight too."""
    unobserved: Floats
    unobserved_weight: Floats
    unobserved_base: Floats


def row_terms(batch: Batch, strata: Strata) -> dict[str, Term]:
    """What each row adds to each field of Experience, whichever group it is in."""
    every, blank = slice(None), np.flatnonzero(np.isnan(batch.outcome))
    claimed = np.flatnonzero(batch.outcome > 0)
    exposure = batch.weight * batch.exposure
    base = exposure * strata.trend(batch.score)
    base_squares = base**2
    base_squares[blank] = 0
    weight, size = batch.weight[claimed], batch.outcome[claimed]
    outcome = weight * size
    return {
        "rows": (every, np.ones(len(base))),
        "exposure": (every, exposure),
        "score": (every, exposure * batch.score),
        "base": (every, base),
        "base_squares": (every, base_squares),
        "claims": (claimed, np.ones(len(claimed))),
        "claim_weight": (claimed, weight),
        "claim_weight_squares": (claimed, weight**2),
        "outcome": (claimed, outcome),
        "outcome_squares": (claimed, outcome**2),
        "outcome_by_base": (claimed, outcome * base[claimed]),
        "size_squares": (claimed, outcome * size),
        "unobserved": (blank, np.ones(len(blank))),
        "unobserved_weight": (blank, batch.weight[blank]),
        "unobserved_base": (blank, base[blank]),
    }


def experience(summaries: Summaries) -> Experience:
    """Use it through `summaries.shared`."""
    strata = summaries.shared(score_strata)
    shape = (len(summaries.groups), len(strata))

    def sums(batch: Batch) -> list[Array]:
        cell = batch.group * len(strata) + strata.codes(batch)
        terms = row_terms(batch, strata)
        in_order = (terms[field.name] for field in fields(Experience))
        return [np.bincount(cell[rows], values, shape[0] * shape[1]) for rows, values in in_order]

    return Experience(*(total.reshape(shape) for total in summaries.total(sums)))
