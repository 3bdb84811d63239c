"""One screen for the terminal, worst first."""

from collections.abc import Iterator
from itertools import zip_longest

from fairgate.evidence.record import Evidence
from fairgate.judge.findings import CheckResult
from fairgate.judge.verdicts import Verdict
from fairgate.report.phrases import finding_counts, headline, left_out
from fairgate.terminal import printable, wrap

_MOST_CONCERNS = 3
_MOST_CHECKS = 6


def render_text(evidence: Evidence) -> str:
    checks = evidence.worst_first()
    lines = wrap(f"{evidence.verdict.upper()}  {evidence.name}: {headline(evidence)}.")
    concerns = _concerns([check for check in checks if not check.report_only])
    advice_given = set()
    for verdict, title, reason, advice in concerns[:_MOST_CONCERNS]:
        lines += ["", *wrap(f"{verdict.upper()}  {title}", hanging="  "), *wrap(reason, "  ")]
        if advice not in advice_given:
            lines += wrap(advice, "  ")
        advice_given.add(advice)
    if len(concerns) > _MOST_CONCERNS:
        lines.append(f"... and {len(concerns) - _MOST_CONCERNS} more in the report.")
    lines += ["", *_table(checks[:_MOST_CHECKS])]
    if rest := checks[_MOST_CHECKS:]:
        lines.append(f"  ... and {len(rest)} more checks in the report.")
    omitted = "; ".join(left_out(evidence))
    rows = f"{evidence.data.rows_used:,} rows of {evidence.data.file or 'a live table'}"
    lines += ["", *wrap(rows + (f". Left out: {omitted}." if omitted else "."))]
    return "\n".join(lines) + "\n"


def _concerns(checks: list[CheckResult]) -> list[tuple[Verdict, str, str, str]]:
    """Within a verdict, each check's worst finding comes before any check's second."""
    rounds = zip_longest(*map(_check_concerns, checks))
    concerns = [concern for each in rounds for concern in each if concern]
    return sorted(concerns, key=lambda concern: -concern[0].severity)


def _check_concerns(check: CheckResult) -> Iterator[tuple[Verdict, str, str, str]]:
    if check.verdict is Verdict.PASS:
        return
    findings = [finding for finding in check.worst_first() if finding.verdict is check.verdict]
    if not findings:
        yield check.verdict, check.id, check.reason, check.advice
    for finding in findings:
        yield finding.verdict, f"{check.id}, {finding.subject}", finding.reason, finding.advice


def _table(checks: list[CheckResult]) -> Iterator[str]:
    rows = [
        (
            check.verdict,
            printable(check.id),
            check.metric,
            finding_counts(check) + (" (report only)" if check.report_only else ""),
        )
        for check in checks
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()
