"""Scores rows, and refuses scores that may not be the model's own."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fairgate.data.dataset import Dataset
from fairgate.errors import ModelError
from fairgate.models.loading import LoadedModel
from fairgate.models.model import Scores
from fairgate.policy.model import ModelSpec
from fairgate.policy.schema import Policy
from fairgate.registry import Registry


def score_rows(loaded: LoadedModel, dataset: Dataset, policy: Policy, registry: Registry) -> Scores:
    with registry.running(loaded.loader):
        scores = loaded.model.score(dataset, policy)
        if scores.values.shape != (dataset.size,):
            raise ValueError(f"scores of shape {scores.values.shape} for {dataset.size:,} rows")
    if (undefined := ~np.isfinite(scores.values)).any():
        raise ModelError(
            f"{dataset.name}: the model's score is NaN or infinite in {dataset.places(undefined)}. "
            "Check their inputs."
        )
    return scores


@dataclass(frozen=True)
class Scoring:
    """How some rows' scores were made. That of a whole is the sum of its parts'."""

    facts: dict[str, Any]
    rows: int
    are_all_labels: bool
    unseen_rows: int
    """Those with a category that the model never saw."""
    unseen: Counter[str]
    """The same, by column."""
    first_unseen: dict[str, Callable[[], str]]
    """Each gives the place, which can take long to find."""

    @classmethod
    def of(cls, scores: Scores, dataset: Dataset) -> "Scoring":
        unseen = {column: rows for column, rows in scores.unseen.items() if rows.any()}
        locate = dataset.table.locate
        return cls(
            facts=scores.scoring,
            rows=dataset.size,
            are_all_labels=bool(((scores.values == 0) | (scores.values == 1)).all()),
            unseen_rows=int(np.logical_or.reduce(list(unseen.values())).sum()),
            unseen=Counter({column: int(rows.sum()) for column, rows in unseen.items()}),
            first_unseen={
                name: partial(locate, int(rows.argmax())) for name, rows in unseen.items()
            },
        )

    def __add__(self, other: "Scoring") -> "Scoring":
        return Scoring(
            facts=self.facts,
            rows=self.rows + other.rows,
            are_all_labels=self.are_all_labels and other.are_all_labels,
            unseen_rows=self.unseen_rows + other.unseen_rows,
            unseen=self.unseen + other.unseen,
            first_unseen=other.first_unseen | self.first_unseen,
        )

    def settled(self, loaded: LoadedModel, data: str, policy: Policy) -> dict[str, Any]:
        """What the evidence says. Raises ModelError if the whole shows the scores to be wrong."""
        allowed = (policy.model or ModelSpec()).max_unseen
        unseen = {name: self.unseen[name] for name in loaded.model.features if self.unseen[name]}
        if self.unseen_rows > allowed * self.rows:
            worst = max(unseen, key=unseen.__getitem__)
            raise ModelError(
                f"{data}: {self.unseen_rows:,} rows ({self.unseen_rows / self.rows:.1%}) hold a "
                f"category that the model never saw, most in column {worst!r}, first at "
                f"{self.first_unseen[worst]()}. Spell them as in training, or raise "
                f"`model.max_unseen` from {allowed:g}."
            )
        if self.are_all_labels and "probability_of" not in self.facts:
            raise ModelError(
                f"{loaded.file or 'the model'}: every score is 0 or 1, so these are labels, not "
                "scores. Have the model give a probability, or put them in a `decision.column`."
            )
        counted = {"unseen_categories": unseen} if unseen else {}
        return self.facts | counted | ({"saved_as": loaded.container} if loaded.container else {})
