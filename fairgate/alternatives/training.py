"""What a method is given: the training rows, and the base learner to fit on them."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import lightgbm
import numpy as np

from fairgate.alternatives.candidate import Candidate, Level
from fairgate.alternatives.encoding import encode
from fairgate.alternatives.learner import Learner
from fairgate.alternatives.losses import Logistic, lightgbm_objective
from fairgate.alternatives.penalties import Penalty
from fairgate.arrays import Floats, Ints
from fairgate.data.book import Book
from fairgate.data.portfolio import Portfolio
from fairgate.data.segments import Segment
from fairgate.models.tabular import as_matrix
from fairgate.policy.loading import LoadedPolicy
from fairgate.summaries.groups import form_groups

_NOT_IN_NAMES = re.compile(r'[\s",:\[\]{}]')
# A penalty's pull can grow faster with the price than the loss's curvature does, and so overflow.
_LONGEST_STEP = 0.5


@dataclass(frozen=True)
class Training:
    """Every array has one value for each row, and every row has an outcome."""

    loaded: LoadedPolicy
    book: Book
    learner: Learner
    by: list[tuple[str, ...]]
    """The groupings whose disparity is to be lessened."""
    approval_rate: float | None
    """The gated model's, if the policy has a decision."""
    columns: dict[str, Floats]
    """The inputs, with each category as its position in `levels`."""
    levels: dict[str, list[Level] | None]
    target: Floats
    """What the score predicts: 0 or 1, or an amount per unit of exposure."""
    weight: Floats
    """The sampling weight times the exposure."""
    settled: dict[str, Any] = field(default_factory=dict)
    """What a method chose on 70% of the rows, for it to keep to when it is given them all."""

    @classmethod
    def of(
        cls,
        loaded: LoadedPolicy,
        book: Book,
        learner: Learner,
        by: list[tuple[str, ...]],
        approval_rate: float | None,
    ) -> Self:
        columns, levels = {}, {}
        for name in learner.inputs:
            is_category = name in learner.categories
            columns[name], levels[name] = encode(book.dataset, name, is_category=is_category)
        target, weight = target_and_weight(loaded, book)
        return cls(loaded, book, learner, by, approval_rate, columns, levels, target, weight)

    def on(self, book: Book) -> Self:
        """The same task, on other rows."""
        other = self.of(self.loaded, book, self.learner, self.by, self.approval_rate)
        return replace(other, settled=self.settled)

    @property
    def causes(self) -> dict[str, list[str]]:
        """The causal graph of the policy's first counterfactual_stability check that has one."""
        checks = (c for c in self.loaded.checks if c.metric.name == "counterfactual_stability")
        return next(filter(None, (getattr(each.options, "causes", None) for each in checks)), {})

    @property
    def is_price(self) -> bool:
        return not isinstance(self.learner.loss, Logistic)

    @property
    def attributes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for by in self.by for name in by))

    @property
    def share_with_rare_labels(self) -> float:
        """The rows in which some category was blanked for being too rare to name."""
        is_rare = np.zeros(len(self.target), bool)
        for name in self.learner.categories & self.columns.keys():
            labels = self.book.dataset.labels(name)
            is_rare |= np.isnan(self.columns[name]) & ~labels.rows_with([labels.find("")])
        return float(is_rare.mean())

    def groups(self, by: tuple[str, ...]) -> Ints:
        """Rare groups are pooled, and a number with no bands is cut into fifths."""
        banded = {name: self.book.attributes[name].with_bands() for name in by}
        book = replace(self.book, attributes=banded, used=None)
        return form_groups(Portfolio.of(book), by, Segment())[1](book)

    @cached_property
    def plain(self) -> Candidate:
        """The base learner, with no remedy."""
        return self.boost()

    @cached_property
    def plain_scores(self) -> Floats:
        return self.plain.predict(self.columns, self.plain.booster())

    @property
    def unit(self) -> float:
        """The strength at which a squared gap costs about as much as the same error in the mean."""
        mean = np.average(self.target, weights=self.weight)
        return float(1 / (2 * self.learner.loss.variance(np.array(mean))))

    def without(self, inputs: Collection[str]) -> Self:
        kept = {name: each for name, each in self.columns.items() if name not in inputs}
        return replace(self, columns=kept, levels={name: self.levels[name] for name in kept})

    def boost(self, penalty: Penalty | None = None, strength: float = 0) -> Candidate:
        """Fit the base learner to its loss, plus `strength` times a penalty if one is given."""
        loss, parameters = self.learner.loss, self.learner.parameters(list(self.columns))
        start = loss.start(self.target, self.weight)
        if penalty:
            rate = parameters["learning_rate"]
            if self.is_price and not parameters.get("max_delta_step"):
                parameters["max_delta_step"] = _LONGEST_STEP / rate
            parameters["objective"] = lightgbm_objective(
                loss, penalty, strength, learning_rate=rate
            )
        data = lightgbm.Dataset(
            as_matrix(list(self.columns.values())),
            self.target,
            weight=self.weight,
            init_score=np.full(len(self.target), start),
            feature_name=[_NOT_IN_NAMES.sub("_", name) for name in self.columns],
            categorical_feature=[at for at, each in enumerate(self.levels.values()) if each],
        )
        trees = lightgbm.train(parameters, data, keep_training_booster=True).model_to_string()
        if penalty:
            # With its link named, the file gives scores and not margins to whoever loads it.
            link = loss.settings["objective"] if self.is_price else "binary sigmoid:1"
            trees = trees.replace("\nfeature_names=", f"\nobjective={link}\nfeature_names=", 1)
        return Candidate(link=loss.link, inputs=self.levels, intercept=start, trees=trees)


def target_and_weight(loaded: LoadedPolicy, book: Book) -> tuple[Floats, Floats]:
    """A row with no outcome, or no exposure, has no weight."""
    outcome, ones = book.roles["outcome"], np.ones(book.dataset.size)
    exposure = book.roles.get("exposure", ones)
    weight = book.roles.get("weight", ones) * exposure * ~np.isnan(outcome)
    target = np.divide(outcome, exposure, out=np.zeros(len(ones)), where=weight > 0)
    is_turned = loaded.policy.score and loaded.policy.score.higher_is == "better"
    return 1 - target if is_turned else target, weight
