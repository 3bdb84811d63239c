"""Lays out a check's findings as a table that stays readable with a thousand groups."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from fairgate.judge.findings import CheckResult, Finding, group_name, worst_first
from fairgate.judge.verdicts import Verdict
from fairgate.judge.wording import figure
from fairgate.policy.tolerance import Tolerance
from fairgate.report.phrases import NO_FIGURE, verdict_counts
from fairgate.report.plot import Axis

MOST_UNFOLDED = 40
_WORST_SHOWN = 20
_OF_INPUTS = frozenset({"alone", "forbidden", "inputs_moved", "by_construction"})


class Line(NamedTuple):
    verdict: Verdict
    group: str
    reference: str | None
    band: str | None
    rows: str
    value: str
    interval: str
    marks: tuple[float, float, float] | None
    """In percent of the axis: the interval's gaps to the left and right edges, and the value."""
    reason: str


class Grouping(NamedTuple):
    by: list[str]
    shown: list[Line]
    folded: list[Line]
    """Of a long list, all but the worst."""
    folded_verdicts: str


def groupings(check: CheckResult, axis: Axis) -> Iterator[Grouping]:
    tolerance = check.tolerance.tolerance
    for by, members in groupby(check.findings, lambda finding: finding.by):
        findings, cut = list(members), MOST_UNFOLDED
        if len(findings) > MOST_UNFOLDED:
            findings = worst_first(findings, tolerance)
            # Small groups must not push a waived breach, or a warning, out of sight.
            findings.sort(key=lambda each: each.verdict in (Verdict.UNASSESSED, Verdict.PASS))
            cut = _WORST_SHOWN
        lines = [_line(finding, tolerance, axis) for finding in findings]
        yield Grouping(by, lines[:cut], lines[cut:], verdict_counts(findings[cut:]))


def _line(finding: Finding, tolerance: Tolerance, axis: Axis) -> Line:
    value, ends = finding.value, (finding.low, finding.high)
    group = "Whole book"
    if finding.group:
        group = group_name(finding.group)
    elif finding.verdict is Verdict.UNASSESSED and finding.by and finding.rows is None:
        group = "Not assessed"
    interval, marks = NO_FIGURE, None
    if ends != (None, None):
        interval = " to ".join("no bound" if e is None else figure(e, tolerance) for e in ends)
    if value is not None:
        marks = axis.at(finding.low), round(100 - axis.at(finding.high, 100), 2), axis.at(value)
    reason = f"{finding.reason} {finding.advice}" if finding.rows_needed else finding.reason
    return Line(
        verdict=finding.verdict,
        group=group,
        reference=group_name(finding.reference) if finding.reference else None,
        band=finding.band,
        rows=NO_FIGURE if finding.rows is None else f"{finding.rows:,}",
        value=NO_FIGURE if value is None else figure(value, tolerance),
        interval=interval,
        marks=marks,
        reason="" if finding.verdict is Verdict.PASS else reason,
    )


def parts_with(key: str, findings: list[Finding]) -> list[tuple[Finding, dict[str, object], str]]:
    """The findings' details that hold this key, each with the name of its part, if it has one."""
    return [
        (finding, details, part)
        for finding in findings
        for part, details in [("", finding.details), *finding.details.items()]
        if isinstance(details, dict) and details.get(key)
    ]


def speaks_of_inputs(check: CheckResult) -> bool:
    return bool(check.drivers) or not all(_OF_INPUTS.isdisjoint(f.details) for f in check.findings)
