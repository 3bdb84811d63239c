"""Metrics of how an attribute reaches a model: as an input, by proxy, or by its effects."""

from collections.abc import Sequence
from math import inf
from typing import Self

from pydantic import Field, field_validator, model_validator

from fairgate.extensions import Adverse, Metric, MetricOptions, Need, Scope, deferred
from fairgate.hookspecs import hookimpl
from fairgate.policy.fields import OneOrMore, Text
from fairgate.proxies.graph import columns_of, in_causal_order

_MOST_SAMPLED_ROWS = 1_000_000


class InputOptions(MetricOptions):
    inputs: OneOrMore[Text] | None = Field(
        default=None, description="Columns that go into the score, beside any model's own inputs."
    )

    def columns(self) -> Sequence[str]:
        return self.inputs or ()

    def reads_numbers_as_labels(self) -> bool:
        return False


class ForbiddenOptions(InputOptions):
    names: OneOrMore[Text] | None = Field(
        default=None, description="Further names that no input may have. The data need not."
    )


class ProxyOptions(InputOptions):
    together: bool = Field(default=True, description="False judges only each input alone.")
    sample: int = Field(
        default=50_000, ge=1000, le=_MOST_SAMPLED_ROWS, description="The most rows to use."
    )


class CounterfactualOptions(MetricOptions):
    epsilon: float | None = Field(
        default=None, ge=0, description="The largest move in the score that is stable. Default: 0."
    )
    relative: bool = Field(default=False, description="Makes `epsilon` a share of the row's score.")
    causes: dict[Text, OneOrMore[Text]] | None = Field(
        default=None, description="Each column's direct causes: {income: [sex], debt: [income]}."
    )
    sample: int = Field(
        default=10_000, ge=1000, le=_MOST_SAMPLED_ROWS, description="The most rows to use."
    )

    @field_validator("causes")
    @classmethod
    def _have_no_cycle(cls, causes: dict[str, list[str]]) -> dict[str, list[str]]:
        in_causal_order(causes)
        return {column: list(dict.fromkeys(own)) for column, own in causes.items()}

    @model_validator(mode="after")
    def _allows_for_the_fit(self) -> Self:
        if self.causes and self.epsilon is None:
            raise ValueError(
                "with `causes` the twins are estimates, so every score moves a little. Say how "
                "much is stable, as in `epsilon: 0.01`."
            )
        return self

    def columns(self) -> Sequence[str]:
        return columns_of(self.causes or {})

    def reads_numbers_as_labels(self) -> bool:
        return False


@hookimpl
def fairgate_metrics() -> list[Metric]:
    return [
        Metric(
            name="forbidden_inputs",
            summary="How many inputs are protected columns, recodings of them, or listed names.",
            guidance="Finds a protected attribute under another name, such as a dummy or a band. "
            "An attribute with `permitted_input` is listed and not counted. An input that only "
            "goes with an attribute is for proxy_strength to find.",
            example="max: 0",
            measure=deferred("fairgate.proxies.forbidden:forbidden_inputs"),
            needs=(),
            adverse=Adverse.HIGH,
            scope=Scope.BOOK,
            bounds=(0, inf),
            options=ForbiddenOptions,
        ),
        Metric(
            name="proxy_strength",
            summary="How much of an attribute the inputs give away, as an out-of-fold R squared.",
            guidance="The largest over the groups, from each input alone and from all together. It "
            "says what a model could rebuild, not what it does with it, and honest inputs often "
            "reveal much of age: set the tolerance for each attribute.",
            example="max: 0.25",
            measure=deferred("fairgate.proxies.strength:proxy_strength"),
            measure_estimated=deferred("fairgate.proxies.strength:proxy_strength"),
            needs=(),
            adverse=Adverse.HIGH,
            scope=Scope.GROUPING,
            bounds=(0, 1),
            options=ProxyOptions,
        ),
        Metric(
            name="counterfactual_stability",
            summary="The share of rows whose score would hold had the attribute been different.",
            guidance="Without `causes` it flips the attribute and its recodings, so a model that "
            "takes neither scores 1 whatever its proxies. With them it also moves the attribute's "
            "effects, and is only as true as that graph.",
            example="min: 0.99",
            measure=deferred("fairgate.proxies.counterfactuals:counterfactual_stability"),
            needs=(Need.SCORE,),
            adverse=Adverse.LOW,
            scope=Scope.GROUPING,
            bounds=(0, 1),
            options=CounterfactualOptions,
        ),
    ]
