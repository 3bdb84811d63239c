"""Judges one check from the measurements of its groupings."""

from dataclasses import asdict

from fairgate.judge.findings import CheckResult, Finding, Range, worst_first
from fairgate.judge.groupings import GroupingJudge
from fairgate.judge.readings import quantile
from fairgate.judge.rules import Rules
from fairgate.judge.verdicts import Verdict, worst
from fairgate.metrics.estimates import Measurement
from fairgate.policy.binding import BoundCheck
from fairgate.policy.checks import Statistics
from fairgate.summaries.groups import Groups


def judge_check(
    check: BoundCheck, measured: list[tuple[Groups, Measurement]], statistics: Statistics
) -> CheckResult:
    judges = [GroupingJudge(check, *each, statistics) for each in measured]
    comparisons = sum(judge.comparisons for judge in judges)
    rules = Rules(
        check=check,
        confidence=statistics.confidence,
        z=quantile(statistics.confidence),
        corrected_z=quantile(statistics.confidence, comparisons),
        when_uncertain=check.spec.when_uncertain or statistics.when_uncertain,
    )
    judged = [judge.judge(rules) for judge in judges]
    findings = [finding for each in judged for finding in each.findings]
    gaps = [each.too_much_unassessed for each in judged if each.too_much_unassessed]
    verdict, reason, advice = _conclude(check, findings, gaps)
    return CheckResult(
        id=check.id,
        metric=check.metric.name,
        summary=check.metric.summary,
        verdict=verdict,
        reason=reason,
        advice=advice,
        tolerance=Range(**asdict(check.tolerance)),
        warn=Range(**asdict(check.amber)) if check.amber else None,
        parity=check.metric.parity,
        where=check.spec.where,
        when_uncertain=rules.when_uncertain,
        one_way=check.spec.one_way,
        report_only=check.spec.report_only,
        comparisons=comparisons,
        findings=findings,
    )


def _conclude(
    check: BoundCheck, findings: list[Finding], gaps: list[str]
) -> tuple[Verdict, str, str]:
    assessed = [finding for finding in findings if finding.verdict is not Verdict.UNASSESSED]
    verdict = worst(finding.verdict for finding in assessed)
    if gaps and not (assessed and verdict.blocks):
        advice = "Test on more rows, or merge small groups with `groups` or wider `bands`."
        return Verdict.INCONCLUSIVE, " ".join(gaps), advice
    if verdict is not Verdict.PASS:
        first = worst_first(assessed, check.tolerance)[0]
        return verdict, f"{first.subject}. {first.reason}", first.advice
    within = f"within the policy's tolerance ({check.tolerance})"
    if small := len(findings) - len(assessed):
        groups = "1 group is" if small == 1 else f"{small} groups are"
        reason = f"{groups} too small to assess. The rest are {within}."
        return Verdict.WARN, reason, "More rows would cover them."
    return Verdict.PASS, f"Every finding is {within}.", ""
