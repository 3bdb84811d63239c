"""Wording that the report formats share."""

from collections import Counter

from fairgate.evidence.record import Evidence
from fairgate.judge.findings import CheckResult
from fairgate.judge.verdicts import Verdict

_HEADLINES = {
    Verdict.PASS: "every check is within the policy's tolerance",
    Verdict.WARN: "nothing blocks, but there are warnings to read",
    Verdict.WAIVED: "a breach is covered by a waiver",
    Verdict.INCONCLUSIVE: "the data do not show it to be within the policy's tolerance",
    Verdict.FAIL: "outside the policy's tolerance",
}


def headline(evidence: Evidence) -> str:
    return _HEADLINES[evidence.verdict]


def finding_counts(check: CheckResult) -> str:
    """Such as `1 fail, 3 pass`."""
    counts = Counter(finding.verdict for finding in check.worst_first())
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.items())


def left_out(evidence: Evidence) -> list[str]:
    data = evidence.data
    return [f"{rows:,} with {cause}" for cause, rows in data.left_out.items()] + [
        f"{rows:,} with no {name}, from groupings by it" for name, rows in data.excluded.items()
    ]
