"""The content of `search.json`. It holds aggregates only: no rows and no local paths."""

import re
from datetime import datetime
from typing import Literal

from pydantic import Field

from fairgate.evidence.record import DataRecord, ModelRecord, PolicyRecord, Versions
from fairgate.judge.findings import Details, Figure, Record
from fairgate.judge.verdicts import Verdict

RETRAINED = "retrained"


class Estimate(Record):
    value: float
    low: Figure
    high: Figure


class Disparity(Estimate):
    """A check's worst finding."""

    subject: str
    excess: float = Field(description="How far it is beyond the tolerance. Less is better.")


class Trial(Record):
    """One model, judged on one set of rows."""

    verdict: Verdict
    checks: dict[str, Verdict] = Field(description="Of each check that gates.")
    disparities: dict[str, Disparity]
    performance: dict[str, float]
    costs: dict[str, Estimate] = Field(description="Performance lost. Above 0 is worse.")
    approval_rate: float | None
    mean_price: float | None

    @property
    def cost(self) -> Estimate:
        """The first is the one that candidates are ranked by."""
        return next(iter(self.costs.values()))

    @property
    def blocked_by(self) -> list[str]:
        return [check for check, verdict in self.checks.items() if verdict.blocks]


class Attempt(Record):
    name: str
    method: str
    strength: float | None
    needs_attribute: bool = Field(description="If so, it is likely to be direct discrimination.")
    inputs: list[str]
    protected_inputs: list[str]
    shortlisting: Trial | None = Field(
        default=None,
        description="On 30% of the training rows, against `retrained`. Null if it was refused.",
    )
    final: Trial | None = Field(
        default=None, description="If shortlisted: on the policy's data, against the gated model."
    )
    refusal: str | None = Field(default=None, description="Why the gate could not judge it.")

    @property
    def folder(self) -> str:
        """Its place in the bundle, if it was shortlisted."""
        return "candidates/" + re.sub(r"[^A-Za-z0-9.+-]", "_", self.name)


class SearchRecord(Record):
    """Everything that one search for a less discriminatory alternative tried, and found."""

    format: Literal[1] = 1
    name: str
    created: datetime
    confidence: float
    by: list[list[str]] = Field(description="The groupings whose disparity was to be lessened.")
    measures: dict[str, str] = Field(description="The metric of each disparity.")
    incumbent: Trial
    attempts: list[Attempt]
    methods: dict[str, str] = Field(description="What each method that ran does.")
    skipped: dict[str, str] = Field(description="Why each other method did not run.")
    withheld_inputs: list[str] = Field(description="Protected, and so not trained on as inputs.")
    learner: Details = Field(description="LightGBM's parameters, which no method changes.")
    is_incumbents_learner: bool
    training: Details = Field(description="The training data, and how their rows were split.")
    policy: PolicyRecord
    data: DataRecord
    model: ModelRecord | None
    seed: int
    git_commit: str | None
    versions: Versions

    @property
    def shortlist(self) -> list[tuple[Attempt, Trial]]:
        """From the least cost to the most, which is no order of merit."""
        measured = [(each, each.final) for each in self.attempts if each.final]
        return sorted(measured, key=lambda pair: pair[1].cost.value)
