"""The content of `result.json`. It holds aggregates only: no rows and no local paths."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field

from fairgate.evidence.clauses import AttestationRecord, FrameworkRecord, count_clauses
from fairgate.judge.findings import CheckResult, Details, Record, WaiverRecord
from fairgate.judge.verdicts import Verdict


class SourceRecord(Record):
    file: str = Field(description="Its name without the folder, or such as `fairgate:credit`.")
    sha256: str


class PolicyRecord(Record):
    file: str | None = Field(description="Its name, without the folder. Null for a mapping.")
    sha256: str = Field(description="Of the policy as it was written.")
    resolved_sha256: str = Field(description="Of the bundle's `policy.yaml`.")
    sources: list[SourceRecord] = Field(
        default=[], description="The baselines, standards and own catalogues that it draws on."
    )
    declined: dict[str, str] = Field(
        default={}, description="Checks of a baseline that did not run, each with the reason."
    )
    departures: list[str] = Field(default=[], description="How else a baseline was loosened.")


class DataRecord(Record):
    file: str | None = Field(description="Its name, without the folder. Null for a live table.")
    format: str
    sha256: str = Field(description="Of the file, or of a live table's used columns.")
    reading: Details = Field(description="How the source was read.")
    rows: int
    rows_used: int
    left_out: dict[str, int] = Field(description="Rows in no check, by cause.")
    excluded: dict[str, int] = Field(
        description="By attribute: blank rows that `missing: exclude` leaves out of its groupings."
    )


class ModelRecord(Record):
    file: str | None = Field(
        description="Its name without the folder, or its URI. Null for a live model."
    )
    format: str
    sha256: str
    features: list[str]
    scoring: Details = Field(description="How the scores were made.")


class Versions(Record):
    fairgate: str
    python: str
    plugins: dict[str, str]
    libraries: dict[str, str]


class Evidence(Record):
    """The result of one run of a fairgate policy."""

    format: Literal[1] = 1
    verdict: Verdict = Field(description="The worst verdict among the checks that gate.")
    name: str
    created: datetime
    as_of: date = Field(description="The date on which waivers were judged.")
    confidence: float
    checks: list[CheckResult]
    frameworks: list[FrameworkRecord] = Field(default=[], description="Clause coverage.")
    attestations: list[AttestationRecord] = Field(default=[])
    policy: PolicyRecord
    data: DataRecord
    model: ModelRecord | None
    seed: int
    git_commit: str | None = Field(description="Of the repository that holds the policy.")
    versions: Versions

    @property
    def waivers(self) -> list[WaiverRecord]:
        return [waiver for check in self.checks for waiver in check.waivers]

    @property
    def clause_counts(self) -> dict[str, int]:
        return count_clauses([clause for each in self.frameworks for clause in each.clauses])

    @property
    def uncounted_attestations(self) -> list[AttestationRecord]:
        return [each for each in self.attestations if each.state != "seen"]

    @property
    def is_judged_on_another_day(self) -> bool:
        return self.as_of != self.created.date()

    def worst_first(self) -> list[CheckResult]:
        """The checks, with those that do not gate last."""
        return sorted(self.checks, key=lambda c: (bool(c.report_only), -c.verdict.severity))
