"""Metrics of how good the model is, for the whole book or for each group."""

from fairgate.extensions import Adverse, Metric, Need, Scope, deferred
from fairgate.hookspecs import hookimpl


@hookimpl
def fairgate_metrics() -> list[Metric]:
    return [
        Metric(
            name="auc",
            summary="The chance that an unfavourable outcome scores worse than a favourable one.",
            guidance="0.5 is a coin toss and 1 is perfect. It stops a model that treats groups "
            "alike only because it predicts nothing. Only rows with an outcome count.",
            example="min: 0.7",
            measure=deferred("fairgate.metrics.ranking:auc"),
            needs=(Need.SCORE, Need.BINARY_OUTCOME),
            adverse=Adverse.LOW,
            scope=Scope.BOOK,
            bounds=(0, 1),
        ),
        Metric(
            name="gini",
            summary="How well the score ranks risk: twice the AUC less 1, or its like for amounts.",
            guidance="0 is a coin toss. For a yes-or-no outcome, 1 is perfect. For amounts it is "
            "twice the area between the diagonal and the curve of claims against exposure, in "
            "order of price; chance in the claims keeps that far below 1.",
            example="min: 0.4",
            measure=deferred("fairgate.metrics.ranking:gini"),
            needs=(Need.SCORE, Need.OUTCOME),
            adverse=Adverse.LOW,
            scope=Scope.BOOK,
            bounds=(-1, 1),
        ),
        Metric(
            name="brier",
            summary="The mean squared error of a probability.",
            guidance="Rewards calibration as well as ranking. It is lower where the event is "
            "rarer, so it does not compare across groups of different risk. Only rows with an "
            "outcome count.",
            example="max: 0.15",
            measure=deferred("fairgate.metrics.scores:brier"),
            needs=(Need.SCORE, Need.BINARY_OUTCOME),
            adverse=Adverse.HIGH,
            scope=Scope.BOOK,
            bounds=(0, 1),
        ),
        Metric(
            name="f1",
            summary="The harmonic mean of precision and recall, for the favourable decision.",
            guidance="Positive means approved here. Libraries that count defaults as positive "
            "give another figure.",
            example="min: 0.8",
            measure=deferred("fairgate.metrics.rates:f1"),
            needs=(Need.DECISION, Need.BINARY_OUTCOME),
            adverse=Adverse.LOW,
            scope=Scope.BOOK,
            bounds=(0, 1),
        ),
        Metric(
            name="accuracy",
            summary="The share of decisions that match the outcome.",
            guidance="Easy to read, but high for any lenient cut-off where defaults are rare.",
            example="min: 0.75",
            measure=deferred("fairgate.metrics.rates:accuracy"),
            needs=(Need.DECISION, Need.BINARY_OUTCOME),
            adverse=Adverse.LOW,
            scope=Scope.BOOK,
            bounds=(0, 1),
        ),
    ]
