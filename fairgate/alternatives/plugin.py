"""Registers the built-in methods, and the loader of the candidates that are not plain LightGBM."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fairgate.alternatives.method import Method
from fairgate.extensions import ModelLoader, deferred
from fairgate.hookspecs import hookimpl
from fairgate.models.recognising import head

if TYPE_CHECKING:
    from fairgate.alternatives.training import Training

# Each one costs a prediction whenever a row is priced.
_MOST_GROUPS_AVERAGED = 50


def _without_spare_inputs(training: Training) -> str | None:
    return "There is only one input." if len(training.columns) < 2 else None


def _without_causes(training: Training) -> str | None:
    return None if training.causes else "It needs a counterfactual_stability check with `causes`."


def _without_labels(training: Training) -> str | None:
    return "It needs a yes-or-no outcome." if training.is_price else None


def _without_decision(training: Training) -> str | None:
    return "It needs a decision." if training.approval_rate is None else None


def _without_attribute_at_hand(training: Training) -> str | None:
    data = training.loaded.policy.data
    if data and data.protected:
        return "The protected attributes are kept apart from the model's inputs."
    return _without_decision(training)


def _with_weights(training: Training) -> str | None:
    return "Distance covariance takes no `weight`." if training.loaded.policy.weight else None


def _without_price(training: Training) -> str | None:
    if not training.is_price:
        return "It needs a price."
    if training.groups(training.attributes).max() >= _MOST_GROUPS_AVERAGED:
        return f"The attributes make over {_MOST_GROUPS_AVERAGED} groups to average over."
    return None


@hookimpl
def fairgate_alternative_methods() -> list[Method]:
    return [
        Method(
            name="drop-inputs",
            summary="Retrains without so many of the strongest drivers of the gap.",
            fit=deferred("fairgate.alternatives.dropping:drop_inputs"),
            strengths=(1, 3),
            unsuitable=_without_spare_inputs,
        ),
        Method(
            name="reweighing",
            summary="Weights the rows so that the outcome is independent of the group.",
            fit=deferred("fairgate.alternatives.fitting:reweighing"),
            unsuitable=_without_labels,
        ),
        Method(
            name="group-penalty",
            summary="Adds the squared gaps between groups' mean scores to the loss.",
            fit=deferred("fairgate.alternatives.fitting:group_penalty"),
            strengths=(1, 2, 4, 10, 30),
        ),
        Method(
            name="approval-penalty",
            summary="Adds the squared gaps between groups' approval rates to the loss.",
            fit=deferred("fairgate.alternatives.fitting:approval_penalty"),
            strengths=(3, 10, 30, 100),
            unsuitable=_without_decision,
        ),
        Method(
            name="counterfactual",
            summary="The group penalty, trained also on each row's twin from the causal graph.",
            fit=deferred("fairgate.alternatives.twinning:counterfactual_calibration"),
            strengths=(0, 3, 10, 30),
            unsuitable=_without_causes,
        ),
        Method(
            name="adversarial",
            summary="Boosts against an adversary that predicts the group from the score.",
            fit=deferred("fairgate.alternatives.fitting:adversarial"),
            strengths=(1, 3, 10),
        ),
        Method(
            name="dependence-penalty",
            summary="Adds the distance covariance of the score and the attributes to the loss.",
            fit=deferred("fairgate.alternatives.fitting:dependence_penalty"),
            strengths=(15, 50, 150, 400, 1000),
            unsuitable=_with_weights,
        ),
        Method(
            name="reject-option",
            summary="Near the cut-off, decides in favour of the disadvantaged groups.",
            fit=deferred("fairgate.alternatives.fitting:reject_option"),
            strengths=(0.05, 0.1, 0.2, 0.4),
            unsuitable=_without_attribute_at_hand,
            needs_attribute=True,
        ),
        Method(
            name="lindholm",
            summary="Averages a price that knows the group over the book's mix of groups.",
            fit=deferred("fairgate.alternatives.fitting:lindholm"),
            unsuitable=_without_price,
        ),
        Method(
            name="challenger",
            summary="A logistic regression or GLM on the same inputs.",
            fit=deferred("fairgate.alternatives.linear:challenger"),
        ),
    ]


@hookimpl
def fairgate_model_loaders() -> list[ModelLoader]:
    return [
        ModelLoader(
            name="candidate",
            accepts=lambda source: b'"fairgate_candidate"' in head(source),
            load=deferred("fairgate.alternatives.loader:load_candidate"),
        )
    ]
