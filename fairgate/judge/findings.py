"""What the judge says of each check, as it is written in `result.json`."""

from datetime import date
from math import inf, isfinite
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from fairgate.judge.verdicts import Verdict
from fairgate.labels import RARE
from fairgate.policy.tolerance import Tolerance


def _plain(value: Any) -> Any:
    """As JSON can hold it: NumPy's values become Python's, and NaN and infinity null."""
    if isinstance(value, float):
        return float(value) if isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    # A long double's `tolist` gives itself.
    if hasattr(value, "tolist") and type(listed := value.tolist()) is not type(value):
        return _plain(listed)
    return value


Figure = Annotated[float | None, AfterValidator(_plain)]
Details = Annotated[dict[str, Any], AfterValidator(_plain)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Finding(Record):
    """One group against its reference, one group by itself, or the whole book."""

    by: list[str]
    group: list[str] | None = Field(
        default=None, description="One label for each attribute in `by`."
    )
    reference: list[str] | None = None
    band: str | None = Field(default=None, description="The slice of the score, if not all of it.")
    rows: int | None = Field(
        default=None, description="In the metric's denominator. Null under 10."
    )
    value: Figure = None
    low: Figure = Field(default=None, description="Null if undefined or unbounded; so is `high`.")
    high: Figure = None
    verdict: Verdict
    reason: str
    advice: str = Field(default="", description="What to do about it.")
    rows_needed: int | None = Field(
        default=None, description="About how many rows would settle it."
    )
    details: Details = Field(
        default={}, description="The counts from which to recompute the value."
    )

    @property
    def interval(self) -> tuple[float, float]:
        return -inf if self.low is None else self.low, inf if self.high is None else self.high

    @property
    def estimates(self) -> list[float | None]:
        """The value, and for a metric of several parts, such as equalised odds, each part's."""
        parts = (each for each in self.details.values() if isinstance(each, dict))
        return [self.value, *(part["value"] for part in parts if {"value", "against"} <= set(part))]

    @property
    def subject(self) -> str:
        """Such as `sex: female against male`."""
        by = " and ".join(self.by)
        if self.group is None:
            return f"by {by}" if by else "whole book"
        against = f" against {group_name(self.reference)}" if self.reference else ""
        return f"{by}: {group_name(self.group)}{against}" + (f", {self.band}" if self.band else "")


class Range(Record):
    """Inclusive limits. Null is no limit."""

    min: Figure
    max: Figure

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance(
            -inf if self.min is None else self.min, inf if self.max is None else self.max
        )


WaiverStatus = Literal["applied", "exceeded", "expired", "unused"]


class WaiverRecord(Record):
    check: str
    by: list[str] | None
    group: list[str] | None
    tolerance: Range
    reason: str
    approved_by: str
    approved_on: date | None
    expires: date
    status: WaiverStatus = Field(description="Unused if nothing that it covers would block.")

    @property
    def subject(self) -> str:
        """Such as `four-fifths, age: <25`."""
        by = " and ".join(self.by or ())
        if self.group:
            return f"{self.check}, {by}: {group_name(self.group)}"
        return f"{self.check}, by {by}" if by else self.check


class Driver(Record):
    input: str
    contribution: Figure
    share: Figure = Field(description="Of the gap. Null where the inputs' parts nearly cancel.")
    proxy_strength: Figure = Field(description="Its R squared for telling the two groups apart.")


class Drivers(Record):
    """The gap between two groups' mean scores, split among the model's inputs."""

    by: list[str]
    group: list[str]
    reference: list[str] | None = Field(description="Null for everyone else.")
    gap: Figure = Field(default=None, description="Null if the model refused the mixed rows.")
    scale: Literal["log-odds", "log", "score"] = "score"
    pairs: int = Field(default=0, description="The sample: one row of each group in a pair.")
    rows_drawn: int | None = Field(
        default=None, description="Of a large book, the random rows that the pairs came from."
    )
    inputs: list[Driver] = Field(default=[], description="Largest first. They sum to the gap.")

    def explains(self, finding: Finding) -> bool:
        ours = (self.by, self.group, self.reference)
        return ours == (finding.by, finding.group, finding.reference)


class CheckResult(Record):
    id: str
    metric: str
    summary: str = Field(description="What the metric measures.")
    verdict: Verdict
    reason: str
    advice: str
    tolerance: Range
    warn: Range | None
    parity: float | None
    where: dict[str, list[str]] | None
    when_uncertain: str
    lenient_intersections: str | None = None
    one_way: str | None
    report_only: str | None = Field(description="Why the check does not gate, if it does not.")
    comparisons: int = Field(description="How many comparisons a `fail` was corrected for.")
    owner: str | None = Field(default=None, description="Who a breach is escalated to.")
    maps_to: list[str] = Field(default=[], description="The clauses that it is evidence towards.")
    waivers: list[WaiverRecord] = Field(default=[])
    findings: list[Finding]
    drivers: list[Drivers] = Field(default=[], description="For the worst findings that block.")

    def worst_first(self) -> list[Finding]:
        return worst_first(self.findings, self.tolerance.tolerance)


def worst_first(findings: list[Finding], tolerance: Tolerance) -> list[Finding]:
    def badness(finding: Finding) -> tuple[int, float]:
        if finding.value is None:
            return finding.verdict.severity, inf if finding.verdict is Verdict.FAIL else -inf
        return finding.verdict.severity, tolerance.excess(finding.value)

    return sorted(findings, key=badness, reverse=True)


def group_name(labels: list[str]) -> str:
    """The pool of rare cells is `(rare)` once, however many attributes it spans."""
    return RARE if set(labels) == {RARE} else ", ".join(labels)
