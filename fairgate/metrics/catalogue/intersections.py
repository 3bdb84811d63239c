"""Metrics of intersections of attributes."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import Annotated, ClassVar, cast

from pydantic import (
    Field,
    SerializeAsAny,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
)

from fairgate.errors import suggest
from fairgate.extensions import Adverse, Metric, MetricOptions, Need, Scope, deferred
from fairgate.hookspecs import hookimpl
from fairgate.policy.fields import Text
from fairgate.policy.options import TailoringOptions, with_text_defaults
from fairgate.policy.schema import Policy
from fairgate.policy.validation import describe
from fairgate.registry import installed

_AVERAGES = (
    "It averages over the book, so harm to a small subgroup barely moves it: use it beside a "
    "ratio for each intersection, not in place of one."
)


class DivergenceOptions(MetricOptions):
    bins: int = Field(
        default=10, ge=2, le=100, description="How many equally full bins the score is cut into."
    )


class SubgroupOptions(TailoringOptions):
    tailored_facts: ClassVar = dict.fromkeys(
        ("Needs", "Adverse", "Parity"), "as for the metric named in `of`"
    )

    of: Text = Field(description="The metric to search, such as disparate_impact_ratio.")
    options: Annotated[SerializeAsAny[MetricOptions], WithJsonSchema({"type": "object"})] = Field(
        default=cast(MetricOptions, {}),
        validate_default=True,
        description="That metric's own options.",
    )
    depth: int = Field(default=2, ge=1, le=4, description="The most attributes in one subgroup.")
    min_rows: int = Field(default=200, ge=60, description="Smaller subgroups are not searched.")

    @field_validator("of")
    @classmethod
    def _compares_groups(cls, name: str) -> str:
        metrics = installed().metrics.values()
        names = [m.name for m in metrics if m.scope is Scope.GROUPS and m.parity is not None]
        if name not in names:
            raise ValueError(f"{name!r} is no metric that compares groups. {suggest(name, names)}")
        return name

    @field_validator("options", mode="before")
    @classmethod
    def _suit_the_metric(cls, given: object, fields: ValidationInfo) -> MetricOptions:
        """They are kept as that metric's model, so that each `File` among them is known."""
        if not (name := fields.data.get("of")):
            return MetricOptions()
        model = installed().metrics[name].options
        try:
            return model.model_validate(
                with_text_defaults(given, model) if isinstance(given, dict) else given
            )
        except ValidationError as error:
            mistakes = " ".join(describe(each, model).message for each in error.errors())
            raise ValueError(f"in the `options` for {name}: {mistakes}") from error

    def searched(self, policy: Policy) -> Metric:
        return self.options.tailor(installed().metrics[self.of], policy)

    def columns(self) -> Sequence[str]:
        return self.options.columns()

    def reads_numbers_as_labels(self) -> bool:
        return self.options.reads_numbers_as_labels()

    def tailor(self, metric: Metric, policy: Policy) -> Metric:
        searched = self.searched(policy)
        return replace(
            searched,
            name=metric.name,
            summary=f"{searched.summary} For the worst-treated subgroup.",
            measure=metric.measure,
            measure_estimated=None,
            scope=metric.scope,
            options=metric.options,
            is_search=True,
        )


@hookimpl
def fairgate_metrics() -> list[Metric]:
    return [
        Metric(
            name="ccdcov",
            summary="The squared distance covariance of the score and the attributes together.",
            guidance="0 only when the score is independent of the intersection. It is in the "
            "score's own units, so distance_correlation is easier to set a tolerance for; the "
            f"details split it by attribute. {_AVERAGES}",
            example="max: 0.001",
            measure=deferred("fairgate.metrics.dependence.distance:ccdcov"),
            needs=(Need.SCORE,),
            adverse=Adverse.HIGH,
            parity=0,
            scope=Scope.GROUPING,
            bounds=(0, inf),
        ),
        Metric(
            name="distance_correlation",
            summary="How much the score depends on the attributes together, from 0 to 1.",
            guidance="Sees dependence of any shape, and needs no bands for a number such as age. "
            f"It ignores differences in risk. {_AVERAGES}",
            example="max: 0.1",
            measure=deferred("fairgate.metrics.dependence.distance:distance_correlation"),
            needs=(Need.SCORE,),
            adverse=Adverse.HIGH,
            parity=0,
            scope=Scope.GROUPING,
            bounds=(0, 1),
        ),
        Metric(
            name="js_divergence",
            summary="How far subgroups' histograms of the score lie from the book's, in nats.",
            guidance="Treats every subgroup as equally unlike every other, and takes weights. The "
            f"upward bias of small subgroups is taken off. {_AVERAGES}",
            example="max: 0.02",
            measure=deferred("fairgate.metrics.dependence.divergence:js_divergence"),
            needs=(Need.SCORE,),
            adverse=Adverse.HIGH,
            parity=0,
            scope=Scope.GROUPING,
            bounds=(0, inf),
            options=DivergenceOptions,
        ),
        Metric(
            name="worst_subgroup",
            summary="Another metric's largest disparity, over all intersections up to a depth.",
            guidance="Finds harm that no one thought to test for. The subgroup is found on half "
            "of the rows and measured on the other, so luck does not exaggerate it, and a pass "
            "must hold for every subgroup searched. Where you can name the intersection, a "
            "check with `by` is sharper.",
            example="of: disparate_impact_ratio, min: 0.8",
            measure=deferred("fairgate.metrics.subgroups.worst:worst_subgroup"),
            needs=(),
            adverse=Adverse.LOW,
            scope=Scope.BOOK,
            options=SubgroupOptions,
        ),
    ]
