"""The built-in methods that change what the base learner is trained on, or trained for."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fairgate.alternatives.adjustments import reweighing_weights
from fairgate.alternatives.candidate import Candidate, Points
from fairgate.alternatives.dependence import DependencePenalty
from fairgate.alternatives.encoding import encode
from fairgate.alternatives.penalties import Adversary, ApprovalPenalty, GroupPenalty, Sum
from fairgate.alternatives.training import Training
from fairgate.arrays import Floats
from fairgate.data.attributes import MAX_GROUPS, even_edges
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.models.inputs import is_quantity

# The approval penalty blurs the cut-off over the scores of this share of the book on each side.
_BLURRED_SHARE = 0.08
_GROUP_INPUT = "fairgate_group"


def reweighing(training: Training, strength: float) -> Candidate:
    groups, weight = training.groups(training.attributes), training.weight
    even = reweighing_weights(groups, training.target, weight=weight)
    return replace(training, weight=weight + strength * (even - weight)).boost()


def group_penalty(training: Training, strength: float) -> Candidate:
    parts = [GroupPenalty(training.groups(by), weight=training.weight) for by in training.by]
    return training.boost(Sum(parts), strength * training.unit / len(parts))


def approval_penalty(training: Training, strength: float) -> Candidate:
    low, cut_off, high = _scores_about_cut_off(training)
    width = (high - low) / 2 or float(training.plain_scores.std())
    below, weight = _share_below_cut_off(training), training.weight
    parts = [
        ApprovalPenalty(training.groups(by), approval_rate=below, width=width, weight=weight)
        for by in training.by
    ]
    unit = (4 * width) ** 2 / (2 * training.learner.loss.variance(np.array(cut_off)))
    return training.boost(Sum(parts), strength * float(unit) / len(parts))


def adversarial(training: Training, strength: float) -> Candidate:
    typical, weight = training.plain_scores, training.weight
    parts = [Adversary(training.groups(by), typical=typical, weight=weight) for by in training.by]
    return training.boost(Sum(parts), strength * training.unit * typical.var() / len(parts))


def dependence_penalty(training: Training, strength: float) -> Candidate:
    attributes = [training.book.attributes[name] for name in training.attributes]
    columns = {
        each.name: pd.Categorical(training.groups((each.name,)))
        if each.quantity is None
        else each.quantity
        for each in attributes
    }
    unit = training.unit * training.plain_scores.std()
    return training.boost(DependencePenalty(pd.DataFrame(columns)), strength * unit)


def lindholm(training: Training, _: float) -> Candidate:
    """The search rebalances the total, as it does for every price."""
    groups = np.unique(training.groups(training.attributes), return_inverse=True)[1]
    blind = training.without([training.loaded.policy.column_of(a) for a in training.attributes])
    aware = replace(
        blind,
        columns=blind.columns | {_GROUP_INPUT: groups.astype(np.float64)},
        levels=blind.levels | {_GROUP_INPUT: list(range(groups.max() + 1))},
    )
    sizes = np.bincount(groups, training.weight) * (np.bincount(groups) >= FEWEST_PUBLISHED_ROWS)
    shares = sizes / sizes.sum()
    return aware.boost().model_copy(update={"inputs": blind.levels, "shares": shares.tolist()})


def reject_option(training: Training, strength: float) -> Candidate:
    """Moving margins by the band's width, towards approval or away, decides as the band would."""
    inputs, terms = dict(training.levels), []
    is_above = training.plain_scores > _scores_about_cut_off(training)[1]
    surplus = training.weight * (is_above - np.average(is_above, weights=training.weight))
    for name in training.attributes:
        policy, dataset = training.loaded.policy, training.book.dataset
        column, groups = policy.column_of(name), training.groups((name,)) + 1
        is_category = column in training.learner.categories or not is_quantity(dataset, column)
        values, inputs[column] = encode(dataset, column, is_category=is_category)
        edges = None if is_category else _edges(training, name, values)
        known = ~np.isnan(values)
        slots = values[known] if edges is None else np.searchsorted(edges, values[known], "right")
        size = len(inputs[column] or ()) if edges is None else len(edges) + 1
        moves = -np.sign(np.bincount(groups, surplus))[groups]
        points = strength * np.sign(np.bincount(slots.astype(np.intp), moves[known], size))
        terms.append(Points(input=column, edges=edges, points=points.tolist(), blank=0))
    return training.plain.model_copy(update={"inputs": inputs, "terms": terms})


def _edges(training: Training, attribute: str, values: Floats) -> list[float]:
    if bands := training.loaded.policy.protected[attribute].bands:
        return bands
    is_label = training.book.attributes[attribute].codes is not None
    edges: list[float] = even_edges(
        values[~np.isnan(values)], MAX_GROUPS if is_label else 5
    ).tolist()
    return edges


def _share_below_cut_off(training: Training) -> float:
    score, rate = training.loaded.policy.score, training.approval_rate
    assert score
    assert rate
    return rate if score.higher_is == "worse" else 1 - rate


def _scores_about_cut_off(training: Training) -> list[float]:
    """Of the plain model: a little below its cut-off, at it, and a little above."""
    below = _share_below_cut_off(training)
    reach = min(_BLURRED_SHARE, below / 2, (1 - below) / 2)
    shares = [below - reach, below, below + reach]
    found = np.quantile(
        training.plain_scores, shares, weights=training.weight, method="inverted_cdf"
    )
    return [float(each) for each in found]
