"""Metrics that hold scores against what happened later: prices against claims, above all."""

from math import inf

from fairgate.extensions import Adverse, Metric, Need, deferred
from fairgate.hookspecs import hookimpl

_NEEDS = (Need.SCORE, Need.OUTCOME)


@hookimpl
def fairgate_metrics() -> list[Metric]:
    return [
        Metric(
            name="sufficiency_ratio",
            summary="A group's claims or defaults over the reference's, at equal score.",
            guidance="The first test of a price: below 1, the group pays more for the same risk. "
            "It allows for loadings and for groups that differ in risk, and serves default "
            "probabilities and points too. Each half and decile of the score is also tested, so "
            "opposite errors cannot cancel. It needs many claims, and groups whose scores overlap.",
            example="within: 0.15",
            measure=deferred("fairgate.metrics.sufficiency:sufficiency_ratio"),
            needs=_NEEDS,
            adverse=Adverse.LOW,
            parity=1,
            bounds=(0, inf),
        ),
    ]
