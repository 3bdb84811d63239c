"""The metric of how far a model's inputs repeat one another."""

from collections.abc import Sequence
from math import inf

from pydantic import Field, field_validator

from fairgate.extensions import Adverse, Metric, MetricOptions, Scope, deferred
from fairgate.hookspecs import hookimpl
from fairgate.policy.fields import OneOrMore, Text


class VifOptions(MetricOptions):
    inputs: OneOrMore[Text] | None = Field(
        default=None, description="The columns to compare. By default, the model's inputs."
    )

    @field_validator("inputs")
    @classmethod
    def _are_several(cls, inputs: list[str]) -> list[str]:
        if len(set(inputs)) < max(len(inputs), 2):
            raise ValueError("list at least two columns, each once.")
        return inputs

    def columns(self) -> Sequence[str]:
        return self.inputs or ()

    def reads_numbers_as_labels(self) -> bool:
        return False


@hookimpl
def fairgate_metrics() -> list[Metric]:
    return [
        Metric(
            name="vif",
            remedy="Drop or combine the inputs that repeat each other.",
            summary="The largest variance inflation factor among the model's inputs.",
            guidance="1 means that no input can be predicted from the others by a straight line; "
            "at 10, they explain 90% of one. It matters where coefficients are read as reasons, "
            "as in a scorecard or a GLM, and hardly for trees. A column of labels counts as one "
            "input. Rows with a blank number are left out.",
            example="max: 10",
            measure=deferred("fairgate.metrics.vif:vif"),
            needs=(),
            adverse=Adverse.HIGH,
            scope=Scope.BOOK,
            bounds=(1, inf),
            options=VifOptions,
        )
    ]
