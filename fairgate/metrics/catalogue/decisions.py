"""Metrics that compare groups' decisions."""

from dataclasses import replace
from math import inf
from typing import ClassVar, Literal

from pydantic import Field

from fairgate.extensions import Adverse, Metric, Need, Scope, deferred
from fairgate.hookspecs import hookimpl
from fairgate.metrics.estimated import ranged
from fairgate.policy.fields import OneOrMore, Text
from fairgate.policy.options import TailoringOptions
from fairgate.policy.schema import Policy

_ERROR_RATE_NEEDS = (Need.DECISION, Need.BINARY_OUTCOME)


class AdjustedOptions(TailoringOptions):
    tailored_facts: ClassVar = {
        "Needs": "a decision or a score, as `of` says",
        "Adverse": f"of a decision, low values; of a score, {Adverse.WORSE_SCORE.value}",
    }

    controls: OneOrMore[Text] = Field(description="Columns that may justify a gap.")
    of: Literal["decision", "score"] | None = Field(
        default=None,
        description="Default: the decision, or the score if the policy has no decision.",
    )

    def subject(self, policy: Policy) -> str:
        return self.of or ("score" if policy.score and not policy.decision else "decision")

    def columns(self) -> list[str]:
        return self.controls

    def reads_numbers_as_labels(self) -> bool:
        return False

    def tailor(self, metric: Metric, policy: Policy) -> Metric:
        if self.subject(policy) == "decision":
            return metric
        return replace(metric, needs=(Need.SCORE,), adverse=Adverse.WORSE_SCORE, bounds=(-inf, inf))


@hookimpl
def fairgate_metrics() -> list[Metric]:
    return [
        Metric(
            name="disparate_impact_ratio",
            summary="A group's approval rate over the reference's.",
            guidance="The usual first test of a cut-off, and it needs no outcomes. It ignores "
            "differences in risk, so a breach calls for a justification or a better model, and is "
            "not proof of wrong. The figure 0.8 is a convention from US employment guidelines, "
            "not a legal limit for credit or insurance.",
            example="min: 0.8",
            measure=deferred("fairgate.metrics.rates:disparate_impact_ratio"),
            measure_estimated=ranged("disparate_impact_ratio"),
            needs=(Need.DECISION,),
            adverse=Adverse.LOW,
            parity=1,
            bounds=(0, inf),
        ),
        Metric(
            name="demographic_parity_difference",
            summary="A group's approval rate minus the reference's.",
            guidance="The same comparison as disparate_impact_ratio, as a gap. It hides large "
            "ratios where few are approved: 2% against 8% is a gap of only 0.06.",
            example="within: 0.1",
            measure=deferred("fairgate.metrics.rates:demographic_parity_difference"),
            measure_estimated=ranged("demographic_parity_difference"),
            needs=(Need.DECISION,),
            adverse=Adverse.LOW,
            parity=0,
            bounds=(-1, 1),
        ),
        Metric(
            name="denial_odds_ratio",
            summary="A group's odds of being declined over the reference's.",
            guidance="Suits books where most are approved, so that approval rates look alike "
            "although one group is declined several times as often.",
            example="max: 2",
            measure=deferred("fairgate.metrics.rates:denial_odds_ratio"),
            measure_estimated=ranged("denial_odds_ratio"),
            needs=(Need.DECISION,),
            adverse=Adverse.HIGH,
            parity=1,
            bounds=(0, inf),
        ),
        Metric(
            name="equal_opportunity_difference",
            summary="The gap in approval rate among those whose outcome is favourable.",
            guidance="Asks whether good customers are turned away more often in one group. It "
            "needs outcomes for the declined too; where they are unobserved, the interval covers "
            "every way that they could have gone.",
            example="within: 0.1",
            measure=deferred("fairgate.metrics.rates:equal_opportunity_difference"),
            measure_estimated=ranged("equal_opportunity_difference"),
            needs=_ERROR_RATE_NEEDS,
            adverse=Adverse.LOW,
            parity=0,
            bounds=(-1, 1),
        ),
        Metric(
            name="equalized_odds_difference",
            summary="The larger gap in approval rate, among favourable or unfavourable outcomes.",
            guidance="Both gaps must be within tolerance. It needs outcomes for the declined, and "
            "many rows, since unfavourable outcomes are few. Where groups differ in risk, a "
            "calibrated score will usually show a gap.",
            example="within: 0.1",
            measure=deferred("fairgate.metrics.rates:equalized_odds_difference"),
            measure_estimated=ranged("equalized_odds_difference"),
            needs=_ERROR_RATE_NEEDS,
            adverse=Adverse.LOW,
            parity=0,
            bounds=(-1, 1),
        ),
        Metric(
            name="predictive_parity_difference",
            summary="The gap in the share of the approved whose outcome is favourable.",
            guidance="Needs outcomes only for the approved. A group whose approved members do "
            "better may have been held to a higher bar, so high values are the adverse ones.",
            example="within: 0.05",
            measure=deferred("fairgate.metrics.rates:predictive_parity_difference"),
            measure_estimated=ranged("predictive_parity_difference"),
            needs=_ERROR_RATE_NEEDS,
            adverse=Adverse.HIGH,
            parity=0,
            bounds=(-1, 1),
        ),
        Metric(
            name="adjusted_difference",
            summary="The gap in approval rate, or in score, that is left after controls.",
            guidance="Compares like with like, by linear regression. A control that stands in "
            "for the attribute explains the gap away, so list only those that you can justify. "
            "Rows that lack a control are left out and counted.",
            example="within: 0.05, controls: [income, debt_ratio]",
            measure=deferred("fairgate.metrics.adjusted:adjusted_difference"),
            needs=(Need.DECISION,),
            adverse=Adverse.LOW,
            parity=0,
            bounds=(-1, 1),
            options=AdjustedOptions,
        ),
        Metric(
            name="theil_index",
            summary="How unequally the benefit of wrong decisions falls on individuals.",
            guidance="One figure for the whole book: 0 when every decision is right. Most of it "
            "is plain error; the part that lies between groups is in the finding's details. Use "
            "it beside a comparison of groups, not in place of one.",
            example="max: 0.25",
            measure=deferred("fairgate.metrics.theil:theil_index"),
            needs=_ERROR_RATE_NEEDS,
            adverse=Adverse.HIGH,
            scope=Scope.GROUPING,
            bounds=(0, inf),
        ),
    ]
