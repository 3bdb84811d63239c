"""Metrics that hold scores against what happened later: prices against claims, above all."""

from math import inf
from typing import Literal, Self

from pydantic import Field, model_validator

from fairgate.extensions import Adverse, Metric, MetricOptions, Need, Scope, deferred
from fairgate.hookspecs import hookimpl
from fairgate.metrics.estimated import ranged

_NEEDS = (Need.SCORE, Need.OUTCOME)


class SufficiencyOptions(MetricOptions):
    extrapolate: bool = Field(
        default=False,
        description="Let a group pass on the scores that it shares with the reference, unless the "
        "rest are plainly overcharged. For a rating factor, such as age.",
    )


class CalibrationOptions(MetricOptions):
    absolute: bool = Field(
        default=False, description="Judge the raw ratio, and not the ratio to the whole book's."
    )
    bands: int | None = Field(
        default=None, ge=2, le=10, description="Also test this many bands of the score."
    )


class DevianceOptions(MetricOptions):
    family: Literal["poisson", "gamma", "tweedie"] = Field(
        default="poisson", description="For counts, for claim sizes, or for total cost."
    )
    power: float | None = Field(
        default=None, gt=1, lt=2, description="Tweedie's variance power. Default: 1.5."
    )

    @model_validator(mode="after")
    def _power_is_tweedies(self) -> Self:
        if self.power and self.family != "tweedie":
            raise ValueError("`power` belongs to `family: tweedie`. Add that, or remove `power`.")
        return self

    @property
    def variance_power(self) -> float:
        return self.power or {"poisson": 1, "gamma": 2, "tweedie": 1.5}[self.family]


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
            measure_estimated=ranged("sufficiency_ratio"),
            needs=_NEEDS,
            adverse=Adverse.LOW,
            parity=1,
            bounds=(0, inf),
            options=SufficiencyOptions,
        ),
        Metric(
            name="calibration_ratio",
            summary="A group's actual over expected claims or defaults, relative to the book's.",
            guidance="Below 1, the group's scores overstate its risk. It suits a pure premium or a "
            "probability, and needs no overlap between groups. A proportional loading cancels, "
            "but a fixed fee does not: use sufficiency_ratio for a street price. With `bands` and "
            "intersections in `by`, it is multicalibration.",
            example="within: 0.15, bands: 5",
            measure=deferred("fairgate.metrics.calibration:calibration_ratio"),
            measure_estimated=ranged("calibration_ratio"),
            needs=_NEEDS,
            adverse=Adverse.LOW,
            parity=1,
            bounds=(0, inf),
            options=CalibrationOptions,
        ),
        Metric(
            name="separation_ratio",
            summary="A group's mean score over the reference's, at equal outcome.",
            guidance="It misleads for insurance. Whether a customer claims is mostly luck, so "
            "those with no claim are not alike in risk, and a price that follows risk exactly "
            "breaches this wherever groups differ in risk. Prefer sufficiency_ratio.",
            example="within: 0.15",
            measure=deferred("fairgate.metrics.separation:separation_ratio"),
            needs=_NEEDS,
            adverse=Adverse.WORSE_SCORE,
            parity=1,
            bounds=(0, inf),
        ),
        Metric(
            name="deviance",
            summary="The mean deviance of the score as a forecast of the outcome.",
            guidance="The loss that a pricing GLM minimises: lower is better. It depends on the "
            "book and its units, so take the limit from the model in use, on the same data. Give "
            "it the pure premium, since a loading counts as error.",
            example="max: 0.6, family: poisson",
            measure=deferred("fairgate.metrics.deviance:deviance"),
            needs=_NEEDS,
            adverse=Adverse.HIGH,
            scope=Scope.BOOK,
            bounds=(0, inf),
            options=DevianceOptions,
        ),
    ]
