"""Retrains without the inputs that do most to widen the gap."""

from collections import Counter
from dataclasses import replace

import numpy as np

from fairgate.alternatives.candidate import Candidate
from fairgate.alternatives.loader import CandidateModel
from fairgate.alternatives.training import Training
from fairgate.data.book import Book
from fairgate.models.loading import LoadedModel
from fairgate.models.scorer import Scorer
from fairgate.policy.model import ModelSpec
from fairgate.proxies.shares import rank_inputs
from fairgate.registry import installed

_FEWEST_ROWS = 100


def drop_inputs(training: Training, strength: float) -> Candidate:
    if "drivers" not in training.settled:
        training.settled["drivers"] = _drivers(training)
    count = min(int(strength), len(training.columns) - 1)
    return training.without(training.settled["drivers"][:count]).boost()


def _drivers(training: Training) -> list[str]:
    """Of the plain model's gaps between each grouping's highest and lowest scoring groups."""
    book, parts = _scored_book(training), Counter(dict.fromkeys(training.columns, 0.0))
    for by in training.by:
        groups = training.groups(by)
        codes, rows = np.unique(groups[groups >= 0], return_counts=True)
        ranked = sorted(
            (groups == code for code in codes[rows >= min(_FEWEST_ROWS, np.median(rows))]),
            key=lambda own: np.average(training.plain_scores[own], weights=training.weight[own]),
        )
        shares = rank_inputs(book, ranked[-1], ranked[0], training.loaded.policy.statistics.seed)
        parts.update(shares.contributions)
    return [name for name, _ in parts.most_common() if name in training.columns]


def _scored_book(training: Training) -> Book:
    """As the gate would have it, were the plain model gated on the training rows, as a rate."""
    plain, registry = training.plain, installed()
    model = CandidateModel(plain.model_dump_json().encode(), "retrained", ModelSpec(max_unseen=1))
    policy = training.loaded.policy.model_copy(update={"score": None})
    loaded = LoadedModel(model, registry.loaders["candidate"], None)
    scorer = Scorer(loaded, policy, registry, {"link": plain.link})
    dataset = replace(training.book.dataset, features=tuple(plain.inputs), scorer=scorer)
    roles = training.book.roles | {"score": training.plain_scores}
    return replace(training.book, dataset=dataset, roles=roles)
