"""Metrics that compare groups' scores."""

from math import inf

from fairgate.extensions import Adverse, Metric, Need, deferred
from fairgate.hookspecs import hookimpl
from fairgate.metrics.estimated import ranged


@hookimpl
def fairgate_metrics() -> list[Metric]:
    return [
        Metric(
            name="mean_score_difference",
            summary="A group's mean score minus the reference's.",
            guidance="Needs no cut-off and no outcomes, and is in the score's own units. It "
            "ignores differences in risk. Exposure weights the means.",
            example="within: 0.05",
            measure=deferred("fairgate.metrics.scores:mean_score_difference"),
            measure_estimated=ranged("mean_score_difference"),
            needs=(Need.SCORE,),
            adverse=Adverse.WORSE_SCORE,
            parity=0,
        ),
        Metric(
            name="mean_score_ratio",
            summary="A group's mean score over the reference's.",
            guidance="Shows how much more a group pays on average. It ignores differences in "
            "risk, so a price that follows risk exactly can breach it. Exposure weights the means.",
            example="within: 0.15",
            measure=deferred("fairgate.metrics.scores:mean_score_ratio"),
            measure_estimated=ranged("mean_score_ratio"),
            needs=(Need.SCORE,),
            adverse=Adverse.WORSE_SCORE,
            parity=1,
            bounds=(0, inf),
        ),
        Metric(
            name="standardized_mean_difference",
            summary="The gap in mean score, in pooled standard deviations.",
            guidance="One tolerance serves points, probabilities and prices alike. Some reviews "
            "quote it times 100: their 30 is 0.3 here.",
            example="within: 0.3",
            measure=deferred("fairgate.metrics.scores:standardized_mean_difference"),
            needs=(Need.SCORE,),
            adverse=Adverse.WORSE_SCORE,
            parity=0,
        ),
    ]
