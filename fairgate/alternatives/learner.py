"""What every candidate has in common with the gated model: inputs, loss and hyperparameters."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fairgate.alternatives.losses import Logistic, Loss, Tweedie
from fairgate.arrays import Floats
from fairgate.data.book import Book
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.models.classes import choose_classes
from fairgate.models.inputs import is_quantity
from fairgate.models.lightgbm import LightGBMModel
from fairgate.models.model import Model
from fairgate.models.tabular import TabularModel
from fairgate.policy.schema import Policy

_DEFAULTS = {
    "num_iterations": 100,
    "learning_rate": 0.05,
    "num_leaves": 15,
    "min_data_in_leaf": 100,
}
# Not carried over: files, machines, class weights and anything else that is not the trees' shape.
_CARRIED = (
    *("learning_rate", "num_leaves", "max_depth", "min_data_in_leaf", "min_sum_hessian_in_leaf"),
    *("bagging_fraction", "bagging_freq", "feature_fraction", "feature_fraction_bynode"),
    *("data_sample_strategy", "top_rate", "other_rate", "extra_trees", "path_smooth"),
    *("lambda_l1", "lambda_l2", "min_gain_to_split", "max_delta_step", "max_bin"),
    *("min_data_in_bin", "min_data_per_group", "max_cat_threshold", "cat_l2", "cat_smooth"),
    *("max_cat_to_onehot", "use_missing", "zero_as_missing", "monotone_constraints_method"),
    *("monotone_penalty", "boosting", "drop_rate", "max_drop", "skip_drop", "uniform_drop"),
)
_REPEATABLE = {"deterministic": True, "force_row_wise": True, "verbosity": -1}


@dataclass(frozen=True)
class Learner:
    inputs: list[str]
    categories: set[str]
    loss: Loss
    settings: dict[str, Any]
    is_own: bool
    """Whether the settings are the gated model's."""
    monotone: dict[str, int] = field(default_factory=dict)
    interactions: list[list[str]] = field(default_factory=list)

    def parameters(self, names: Sequence[str]) -> dict[str, Any]:
        """For a model of these inputs. LightGBM's constraints go by position."""
        parameters = self.settings | self.loss.settings | _REPEATABLE
        if self.monotone:
            parameters["monotone_constraints"] = [self.monotone.get(name, 0) for name in names]
        if self.interactions:
            # An input in no set would never be used, so a new one joins them all.
            parameters["interaction_constraints"] = [
                [at for at, name in enumerate(names) if name in each or name not in self.inputs]
                for each in self.interactions
                if not set(each).isdisjoint(names)
            ]
        return parameters


def learner_like(model: Model | None, inputs: list[str], book: Book, policy: Policy) -> Learner:
    dataset, outcome = book.dataset, book.roles["outcome"]
    categories = {name for name in inputs if not is_quantity(dataset, name)}
    if isinstance(model, TabularModel) and set(model.features) <= set(dataset.table.columns):
        forms = zip(model.features, model.inputs(dataset), strict=True)
        categories |= {name for name, form in forms if form.levels}
        categories |= {*model.declared_levels, *model.declared_categorical}
    own = model.booster.params if isinstance(model, LightGBMModel) else {}
    loss, seed = _loss(own, policy, outcome), {"seed": policy.statistics.seed % 2**31}
    # A random forest takes no custom objective.
    if not isinstance(model, LightGBMModel) or own.get("boosting", "rf") == "rf":
        return Learner(inputs, categories, loss, _DEFAULTS | seed, is_own=False)
    names = model.features
    categories |= {names[at] for at in own.get("categorical_feature", ())}
    settings = {"num_iterations": model.booster.current_iteration()}
    settings |= {key: own[key] for key in _CARRIED if key in own} | seed
    settings["min_data_in_leaf"] = max(settings["min_data_in_leaf"], FEWEST_PUBLISHED_ROWS)
    signs = zip(names, own.get("monotone_constraints", ()), strict=False)
    # The signs are those of a classifier's last class, and the score may be that of its first.
    chosen = model.classes and choose_classes(model.name, model.classes, model.spec, policy)
    flip = -1 if chosen == [0] else 1
    monotone = {name: flip * sign for name, sign in signs if sign and name not in categories}
    interactions = [[names[at] for at in each] for each in own.get("interaction_constraints", ())]
    return Learner(inputs, categories, loss, settings, True, monotone, interactions)


def _loss(own: dict[str, Any], policy: Policy, outcome: Floats) -> Loss:
    if policy.outcome and policy.outcome.favourable and not policy.exposure:
        return Logistic()
    objective = own.get("objective")
    if objective == "tweedie":
        return Tweedie(own["tweedie_variance_power"])
    if objective == "gamma" and not (outcome == 0).any():
        return Tweedie(2)
    if objective == "poisson":
        return Tweedie(1, own["poisson_max_delta_step"])
    is_count = np.nanmax(outcome) < 100 and not np.nansum(outcome % 1)
    return Tweedie(1 if is_count else 1.5)
