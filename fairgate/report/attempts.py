"""What a report on several policies is given."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fairgate.judge.verdicts import Verdict

if TYPE_CHECKING:
    from fairgate.evidence.record import Evidence
    from fairgate.judge.findings import CheckResult, Finding


@dataclass(frozen=True)
class Attempt:
    """One policy's evidence, or why there is none."""

    policy: Path
    evidence: Evidence | None = None
    error: str = ""


@dataclass(frozen=True)
class Combined:
    """A format's `render` that makes one document of all the policies, run or not."""

    render: Callable[[Sequence[Attempt]], str]

    def __call__(self, evidence: Evidence) -> str:
        return self.render([Attempt(Path(evidence.policy.file or evidence.name), evidence)])


class Concern(NamedTuple):
    verdict: Verdict
    subject: str
    text: str
    finding: Finding | None = None


def concerns(check: CheckResult) -> Iterator[Concern]:
    """Worst first. Groups too small to assess are left to the check's own reason."""
    findings = check.worst_first()
    if check.verdict not in (Verdict.PASS, *(finding.verdict for finding in findings)):
        yield Concern(check.verdict, "all groups", f"{check.reason} {check.advice}".strip())
    for finding in findings:
        if finding.verdict not in (Verdict.PASS, Verdict.UNASSESSED):
            text = f"{finding.reason} {finding.advice}".strip()
            yield Concern(finding.verdict, finding.subject, text, finding)
