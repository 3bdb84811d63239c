"""The policy's `checks` and `statistics` sections."""

from typing import Literal

from pydantic import ConfigDict, Field

from fairgate.policy.fields import OneOrMore, Section, Text

WhenUncertain = Literal["block", "use_estimate", "warn"]


class Limits(Section):
    """A range of acceptable values. The limits themselves are inside it."""

    min: float | None = Field(default=None, description="The lowest acceptable value.")
    max: float | None = Field(default=None, description="The highest acceptable value.")
    within: float | None = Field(default=None, gt=0, description="Parity, plus or minus this.")


class Terms(Limits):
    """The terms on which a check was set before it was tightened."""

    by: OneOrMore[OneOrMore[Text]] | None = None
    confidence: float = Field(ge=0.5, lt=1)


class Check(Limits):
    """One metric, measured over some groupings and held to a tolerance."""

    # The other keys are the metric's options, which are validated once the metric is known.
    model_config = ConfigDict(extra="allow")

    metric: Text = Field(description="`fairgate explain` lists the metrics.")
    by: OneOrMore[OneOrMore[Text]] | None = Field(
        default=None, description="Attributes to group by. An inner list is an intersection."
    )
    pairs: bool = Field(default=False, description="Also each pair of the single attributes.")
    without: OneOrMore[Text] | None = Field(
        default=None, description="Drops implied groupings that hold any of these attributes."
    )
    involving: OneOrMore[Text] | None = Field(
        default=None, description="Drops implied groupings that hold none of these attributes."
    )
    where: dict[Text, OneOrMore[Text]] | None = Field(
        default=None, description="Limits the check to rows with these labels: {product: [card]}."
    )
    warn: Limits | None = Field(default=None, description="Warn when the estimate is outside this.")
    when_uncertain: WhenUncertain | None = Field(default=None, description="Replaces the policy's.")
    lenient_intersections: Text | None = Field(
        default=None, description="Why an intersection with too few rows warns, and does not block."
    )
    one_way: Text | None = Field(
        default=None, description="Why harm to the reference is not tested."
    )
    report_only: Text | None = Field(default=None, description="Why this check does not gate.")
    maps_to: OneOrMore[Text] | None = Field(
        default=None, description="Clauses that it is evidence towards: [eu-ai-act/art-9-8]."
    )
    owner: Text | None = Field(default=None, description="Who a breach is escalated to.")
    waivable: bool = Field(default=True, description="False allows no waiver.")
    inherited: list[Terms] | None = Field(
        default=None,
        description="Earlier terms: what blocks on them blocks too. `extends` adds a standard's.",
    )


class Statistics(Section):
    """How much evidence a pass takes."""

    confidence: float = Field(default=0.95, ge=0.5, lt=1, description="Of each two-sided interval.")
    when_uncertain: WhenUncertain = Field(
        default="block",
        description="What becomes of a finding that is inconclusive for want of rows.",
    )
    max_unassessed: float = Field(
        default=0.05,
        ge=0,
        le=1,
        description="The share of rows that may be in groups too small to assess.",
    )
    seed: int = Field(default=0, ge=0, description="For metrics that resample or split the rows.")
