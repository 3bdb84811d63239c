"""The content of `result.json`. It holds aggregates only: no rows and no local paths."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field

from fairgate.judge.findings import CheckResult, Details, Record
from fairgate.judge.verdicts import Verdict


class PolicyRecord(Record):
    file: str | None = Field(description="Its name, without the folder. Null for a mapping.")
    sha256: str = Field(description="Of the policy as it was written.")
    resolved_sha256: str = Field(description="Of the bundle's `policy.yaml`.")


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
    file: str | None = Field(description="Its name, without the folder. Null for a live model.")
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
    policy: PolicyRecord
    data: DataRecord
    model: ModelRecord | None
    seed: int
    git_commit: str | None = Field(description="Of the repository that holds the policy.")
    versions: Versions

    def worst_first(self) -> list[CheckResult]:
        """The checks, with those that do not gate last."""
        return sorted(self.checks, key=lambda c: (bool(c.report_only), -c.verdict.severity))
