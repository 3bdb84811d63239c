"""Counterfactual calibration: the group penalty, on each row and on its twin from another group."""

from dataclasses import replace

import numpy as np

from fairgate.alternatives.candidate import Candidate
from fairgate.alternatives.encoding import read_encoded
from fairgate.alternatives.penalties import GroupPenalty, Sum
from fairgate.alternatives.training import Training
from fairgate.arrays import Floats, Ints
from fairgate.data.columns import decoded
from fairgate.models.features import spelling
from fairgate.proxies.twins import CausalModel


def counterfactual_calibration(training: Training, strength: float) -> Candidate:
    """A twin keeps its row's outcome, and each of the two has half of the row's weight."""
    policy, dataset = training.loaded.policy, training.book.dataset
    own = {spelling(policy.column_of(name)) for name in training.attributes}
    changed = [name for name in dataset.table.columns if spelling(name) in own]
    causal = CausalModel(
        dataset,
        training.causes,
        changed,
        weights=training.book.roles.get("weight"),
        categorical=sorted(training.learner.categories),
        seed=policy.statistics.seed,
    )
    donors = _donors(training.groups(training.attributes), training.learner.settings["seed"])
    twins = causal.twin(dataset, {n: decoded(dataset.arrow(n)).take(donors) for n in changed})
    columns = {
        name: _joined(values, read_encoded(twins, name, training.levels[name]))
        for name, values in training.columns.items()
    }
    weight, target = np.tile(training.weight / 2, 2), np.tile(training.target, 2)
    groupings = [np.append(each, each[donors]) for each in map(training.groups, training.by)]
    penalty = Sum([GroupPenalty(groups, weight=weight) for groups in groupings])
    both = replace(training, columns=columns, target=target, weight=weight)
    return both.boost(penalty, strength * training.unit / len(groupings))


def _donors(groups: Ints, seed: int) -> Ints:
    """For each row, a random row of any other group."""
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    ends, others = np.cumsum(sizes)[codes], np.maximum(len(groups) - sizes[codes], 1)
    beyond = np.random.default_rng(seed).integers(others)
    return np.argsort(codes, kind="stable")[(ends + beyond) % len(groups)]


def _joined(own: Floats, twins: Floats) -> Floats:
    """No twin goes past the range of the rows, whose ends were cut so as to show no one's value."""
    return np.append(own, twins.clip(np.fmin.reduce(own), np.fmax.reduce(own)))
