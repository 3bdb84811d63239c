"""Metrics of who is in the data."""

from dataclasses import replace
from math import inf
from typing import Annotated, ClassVar

from pydantic import Field, field_validator

from fairgate.extensions import Adverse, Metric, Need, Scope, deferred
from fairgate.hookspecs import hookimpl
from fairgate.labels import label_key
from fairgate.policy.data import FileSpec
from fairgate.policy.fields import Shorthand, Text
from fairgate.policy.options import TailoringOptions
from fairgate.policy.schema import Policy

Shares = dict[Text, Annotated[float, Field(gt=0, lt=1)]]


class RepresentationOptions(TailoringOptions):
    tailored_facts: ClassVar = {"Parity": "1 with `expected`, and otherwise none"}

    expected: dict[Text, Shares] | None = Field(
        default=None,
        description="By attribute, each group's share of the population that the model is for.",
    )

    @field_validator("expected")
    @classmethod
    def _shares_make_a_whole(cls, expected: dict[str, Shares]) -> dict[str, Shares]:
        for name, shares in expected.items():
            if len(set(map(label_key, shares))) < len(shares):
                raise ValueError(f"a group of {name!r} is given twice. Keep one.")
            if abs((total := sum(shares.values())) - 1) > 0.011:
                raise ValueError(f"the shares of {name!r} add up to {total:g}. Make that 1.")
        return expected

    def tailor(self, metric: Metric, policy: Policy) -> Metric:
        if not self.expected:
            return metric
        summary = "A group's share of the rows over its expected share."
        return replace(metric, summary=summary, example="min: 0.8", parity=1, bounds=(0, inf))


class StabilityOptions(TailoringOptions):
    tailored_facts: ClassVar = {"Needs": f"unless `column` is given, {Need.SCORE.value}"}

    baseline: Annotated[FileSpec, Shorthand("path")] = Field(
        description="Earlier data, such as those that the model was built on."
    )
    column: Text | None = Field(default=None, description="What to compare. Default: the score.")
    bins: int = Field(default=10, ge=2, le=100, description="Of equal size in the baseline.")

    def columns(self) -> list[str]:
        return [self.column] if self.column else []

    def reads_numbers_as_labels(self) -> bool:
        return False

    def baseline_file(self) -> FileSpec:
        return self.baseline

    def tailor(self, metric: Metric, policy: Policy) -> Metric:
        return replace(metric, needs=()) if self.column else metric


@hookimpl
def fairgate_metrics() -> list[Metric]:
    return [
        Metric(
            name="representation",
            remedy="Test on data that cover this group, or find out why it is missing.",
            summary="A group's share of the rows.",
            guidance="Shows whether the data cover the people whom the model will judge. With "
            "`expected: {sex: {female: 0.51, male: 0.49}}` it is the share over the expected "
            "share. Only that form notices a group that is missing altogether.",
            example="min: 0.05",
            measure=deferred("fairgate.metrics.representation:representation"),
            needs=(),
            adverse=Adverse.LOW,
            bounds=(0, 1),
            options=RepresentationOptions,
        ),
        Metric(
            name="population_stability",
            remedy="Find out what has changed, and whether the model still suits these customers.",
            summary="How far a distribution has moved from a baseline's (PSI).",
            guidance="By custom, under 0.1 is stable and over 0.25 is a large shift. It compares "
            "the score, or any `column`, in bins, so it misses a shift within a bin. With `by`, "
            "each group is compared with the same group in the baseline.",
            example="baseline: development.parquet, max: 0.1",
            measure=deferred("fairgate.metrics.stability:population_stability"),
            needs=(Need.SCORE,),
            adverse=Adverse.HIGH,
            scope=Scope.BOOK,
            bounds=(0, inf),
            options=StabilityOptions,
        ),
    ]
