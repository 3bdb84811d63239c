"""Judges one check from the measurements of its groupings."""

from dataclasses import asdict, replace

from fairgate.judge.findings import CheckResult, Finding, Range, worst_first
from fairgate.judge.groupings import GroupingJudge, Judged
from fairgate.judge.proxies import side_by_side
from fairgate.judge.rules import Rules
from fairgate.judge.verdicts import Verdict, worst
from fairgate.judge.waivers import waive, waiver_record
from fairgate.metrics.estimates import Measurement, quantile
from fairgate.policy.binding import BoundCheck
from fairgate.policy.checks import Statistics, Terms
from fairgate.policy.schema import Policy
from fairgate.policy.tolerance import Tolerance
from fairgate.summaries.groups import Groups

Measured = list[tuple[Groups, Measurement]]

_REST = "The rest is within the policy's tolerance."


def judge_check(check: BoundCheck, measured: Measured, policy: Policy) -> CheckResult:
    statistics = policy.statistics
    judged, rules, comparisons = _judge(check, measured, statistics)
    unwaived = [finding for each in judged for finding in each.findings]
    for terms in check.spec.inherited or ():
        unwaived = _no_milder(unwaived, _blocked_on(terms, check, measured, statistics))
    findings = side_by_side([waive(each, check.waivers) for each in unwaived], policy.protected)
    gaps = [each.too_much_unassessed for each in judged if each.too_much_unassessed]
    verdict, reason, advice = _conclude(check, findings, gaps)
    if check.passed_over and verdict is Verdict.PASS:
        verdict, reason = Verdict.WARN, f"{next(iter(check.passed_over.values()))} {_REST}"
    findings += [
        Finding(by=list(by), verdict=Verdict.UNASSESSED, reason=why)
        for by, why in check.passed_over.items()
    ]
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
        lenient_intersections=check.spec.lenient_intersections,
        one_way=check.spec.one_way,
        report_only=check.spec.report_only,
        comparisons=comparisons,
        owner=check.owner,
        maps_to=check.spec.maps_to or [],
        waivers=[waiver_record(waiver, unwaived) for waiver in check.waivers],
        findings=findings,
    )


def _judge(
    check: BoundCheck, measured: Measured, statistics: Statistics
) -> tuple[list[Judged], Rules, int]:
    judges = [GroupingJudge(check, *each, statistics) for each in measured]
    comparisons = sum(judge.comparisons for judge in judges)
    rules = Rules(
        check=check,
        confidence=statistics.confidence,
        z=quantile(statistics.confidence),
        corrected_z=quantile(statistics.confidence, comparisons),
        when_uncertain=check.spec.when_uncertain or statistics.when_uncertain,
    )
    return [judge.judge(rules) for judge in judges], rules, comparisons


def _blocked_on(
    terms: Terms, check: BoundCheck, measured: Measured, statistics: Statistics
) -> list[Finding]:
    tolerance = Tolerance.of(terms, check.metric.parity)
    wanted = [set(by) for by in terms.by or [[]]]
    judged, *_ = _judge(
        replace(check, tolerance=tolerance),
        [each for by, each in zip(check.groupings, measured, strict=True) if set(by) in wanted],
        statistics.model_copy(update={"confidence": terms.confidence}),
    )
    return [
        finding.model_copy(update={"reason": f"{finding.reason} These are the inherited terms."})
        for each in judged
        for finding in each.findings
        if finding.verdict.blocks
    ]


def _no_milder(findings: list[Finding], blocked: list[Finding]) -> list[Finding]:
    """Tightening a check must not let through what its standard would have stopped."""

    def place(finding: Finding) -> tuple[object, ...]:
        return tuple(finding.by), tuple(finding.group or ()), finding.band

    stopped = {place(each) for each in findings if each.verdict.blocks}
    missed = {place(each): each for each in blocked if place(each) not in stopped}
    kept = [missed.pop(place(each), each) for each in findings]
    return kept + list(missed.values())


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
