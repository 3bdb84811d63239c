"""One screen for the terminal, worst first."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from fairgate.evidence.record import Evidence
from fairgate.judge.findings import CheckResult
from fairgate.judge.verdicts import Verdict
from fairgate.report.columns import aligned
from fairgate.report.phrases import (
    by_construction,
    drivers_of,
    finding_counts,
    governance,
    headline,
    left_out,
)
from fairgate.terminal import wrap

_SCREEN_LINES = 27
_CONCERNS_AND_CHECKS = ((3, 6), (2, 6), (1, 6), (1, 3))


class _Concern(NamedTuple):
    verdict: Verdict
    title: str
    reason: str
    advice: str
    drivers: str = ""


def render_text(evidence: Evidence) -> str:
    for most_concerns, most_checks in _CONCERNS_AND_CHECKS:
        if len(lines := _lines(evidence, most_concerns, most_checks)) <= _SCREEN_LINES:
            break
    return "\n".join(lines) + "\n"


def _lines(evidence: Evidence, most_concerns: int, most_checks: int) -> list[str]:
    checks = evidence.worst_first()
    lines = wrap(f"{evidence.verdict.upper()}  {evidence.name}: {headline(evidence)}.")
    concerns = _concerns([check for check in checks if not check.report_only])
    said = set()
    for verdict, title, reason, advice, drivers in concerns[:most_concerns]:
        lines += ["", *wrap(f"{verdict.upper()}  {title}", hanging="  "), *wrap(reason, "  ")]
        for remark in (drivers, advice):
            if remark not in said:
                lines += wrap(remark, "  ")
            said.add(remark)
    if len(concerns) > most_concerns:
        lines.append(f"... and {len(concerns) - most_concerns} more in the report.")
    lines += ["", *_table(checks[:most_checks])]
    if rest := checks[most_checks:]:
        lines.append(f"  ... and {len(rest)} more checks in the report.")
    omitted = "; ".join(left_out(evidence))
    rows = f"{evidence.data.rows_used:,} rows of {evidence.data.file or 'a live table'}"
    rows += f". Left out: {omitted}." if omitted else "."
    notes = " ".join([*by_construction(evidence), *governance(evidence)])
    return [*lines, "", *wrap(notes), *wrap(rows)]


def _concerns(checks: list[CheckResult]) -> list[_Concern]:
    """Within a verdict, each check's worst finding comes before any check's second."""
    rounds = zip_longest(*map(_check_concerns, checks))
    concerns = [concern for each in rounds for concern in each if concern]
    return sorted(concerns, key=lambda concern: -concern.verdict.severity)


def _check_concerns(check: CheckResult) -> Iterator[_Concern]:
    if check.verdict is Verdict.PASS:
        return
    findings = [finding for finding in check.worst_first() if finding.verdict is check.verdict]
    owner = f" (owner: {check.owner})" if check.owner else ""
    if not findings:
        yield _Concern(check.verdict, check.id + owner, check.reason, check.advice)
    for finding in findings:
        title = f"{check.id}, {finding.subject}{owner}"
        drivers = drivers_of(check, finding)
        yield _Concern(finding.verdict, title, finding.reason, finding.advice, drivers)


def _table(checks: list[CheckResult]) -> Iterator[str]:
    rows = [
        (
            check.verdict,
            check.id,
            check.metric,
            finding_counts(check) + (" (report only)" if check.report_only else ""),
        )
        for check in checks
    ]
    under_the_name = " " * (max(len(check.verdict) for check in checks) + 4)
    for line in aligned(rows):
        yield from wrap(line, "  ", under_the_name)
