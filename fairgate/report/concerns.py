"""What a check has to say beyond a pass, for the formats that list it."""

from collections.abc import Iterator
from typing import NamedTuple

from fairgate.judge.findings import CheckResult, Finding
from fairgate.judge.verdicts import Verdict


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
