"""Scores rows, and refuses scores that may not be the model's own."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fairgate.arrays import Floats, Ints
from fairgate.data.dataset import Dataset
from fairgate.data.faults import Faults
from fairgate.errors import ModelError
from fairgate.models.loading import LoadedModel
from fairgate.models.model import Scores
from fairgate.models.probing import probe
from fairgate.models.tabular import TabularModel
from fairgate.models.turns import in_turn
from fairgate.policy.model import ModelSpec
from fairgate.policy.schema import Policy
from fairgate.registry import Registry

_MOST_LABELS = 20


def score_rows(loaded: LoadedModel, dataset: Dataset, policy: Policy, registry: Registry) -> Scores:
    model = loaded.model

    def scored(rows: Dataset) -> Scores:
        with in_turn(not model.is_thread_safe), registry.running(loaded.loader):
            scores = model.score(rows, policy)
            if scores.values.shape != (rows.size,):
                raise ValueError(f"scores of shape {scores.values.shape} for {rows.size:,} rows")
            return scores

    def again(rows: Ints) -> Floats:
        return scored(replace(dataset.take(rows), census=dataset.census)).values

    scores = scored(dataset)
    # A tabular model probes itself, with the inputs that it has converted.
    if dataset.census is not None and not (dataset.is_derived or isinstance(model, TabularModel)):
        probe(loaded.file or "the model", dataset, scores.values, again)
    if (undefined := ~np.isfinite(scores.values)).any():
        raise ModelError(
            f"{dataset.name}: the model's score is NaN or infinite in {dataset.places(undefined)}. "
            "Check their inputs."
        )
    return scores


@dataclass(frozen=True)
class Scoring:
    """How some rows' scores were made. That of a whole is the sum of its parts'."""

    facts: dict[str, Any] | None
    """None if the parts disagree."""
    rows: int
    labels: frozenset[float] | None
    """The different scores, if they are a few whole numbers."""
    unseen_rows: int
    """Those with a category that the model never saw."""
    unseen: dict[str, Faults]
    """The same, by column."""

    @classmethod
    def of(cls, scores: Scores, dataset: Dataset) -> "Scoring":
        unseen = {column: rows for column, rows in scores.unseen.items() if rows.any()}
        return cls(
            facts=scores.scoring,
            rows=dataset.size,
            labels=_as_labels(scores.values),
            unseen_rows=int(np.logical_or.reduce(list(unseen.values())).sum()),
            unseen={name: Faults.of(rows, dataset.table) for name, rows in unseen.items()},
        )

    def __add__(self, other: "Scoring") -> "Scoring":
        return Scoring(
            facts=self.facts if self.facts == other.facts else None,
            rows=self.rows + other.rows,
            labels=self.labels and other.labels and _if_few(self.labels | other.labels),
            unseen_rows=self.unseen_rows + other.unseen_rows,
            unseen=self.unseen
            | {name: self.unseen.get(name, Faults()) + each for name, each in other.unseen.items()},
        )

    def settled(self, loaded: LoadedModel, data: str, policy: Policy) -> dict[str, Any]:
        """What the evidence says. Raises ModelError if the whole shows the scores to be wrong."""
        name = loaded.file or "the model"
        if self.facts is None:
            raise ModelError(
                f"{name}: what the model records of its scoring differs from part to part of the "
                "book. Have the book scored in one call: `model: {row_wise: false}`."
            )
        allowed = (policy.model or ModelSpec()).max_unseen
        inputs = (name for name in loaded.model.features if name in self.unseen)
        unseen = {name: self.unseen[name].count for name in inputs}
        if self.unseen_rows > allowed * self.rows:
            worst = max(unseen, key=unseen.__getitem__)
            raise ModelError(
                f"{data}: {self.unseen_rows:,} rows ({self.unseen_rows / self.rows:.1%}) hold a "
                f"category that the model never saw, most in column {worst!r}, first at "
                f"{self.unseen[worst].first()}. Spell them as in training, or raise "
                f"`model.max_unseen` from {allowed:g}."
            )
        if self.labels and loaded.model.may_give_labels:
            raise ModelError(
                f"{name}: it gives labels, not scores: up to {_MOST_LABELS} whole numbers. Have "
                "it give a probability, or give fairgate the classifier itself."
            )
        if self.labels and self.labels <= {0, 1} and "probability_of" not in self.facts:
            raise ModelError(
                f"{name}: every score is 0 or 1, so these are labels, not "
                "scores. Have the model give a probability, or put them in a `decision.column`."
            )
        counted = {"unseen_categories": unseen} if unseen else {}
        return self.facts | counted | ({"saved_as": loaded.container} if loaded.container else {})


def _as_labels(scores: Floats) -> frozenset[float] | None:
    is_whole = np.array_equal(scores, np.trunc(scores))
    return _if_few(frozenset(np.unique(scores)[: _MOST_LABELS + 1].tolist())) if is_whole else None


def _if_few(labels: frozenset[float]) -> frozenset[float] | None:
    return labels if len(labels) <= _MOST_LABELS else None
