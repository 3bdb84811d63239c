"""Applies a check's waivers to its findings."""

from dataclasses import asdict

from fairgate.judge.findings import Finding, Range, WaiverRecord, WaiverStatus
from fairgate.judge.verdicts import Verdict
from fairgate.labels import label_key
from fairgate.policy.binding import BoundWaiver
from fairgate.policy.governance import Waiver


def waive(finding: Finding, waivers: tuple[BoundWaiver, ...]) -> Finding:
    """A finding that stays blocked says why its waiver did not help."""
    covering = [waiver for waiver in waivers if _covers(waiver.spec, finding)]
    if not covering:
        return finding
    waiver = max(covering, key=lambda each: (each.in_force, _is_met(each, finding)))
    spec = waiver.spec
    if not waiver.in_force:
        change = {"reason": f"{finding.reason} Its waiver expired on {spec.expires}."}
    elif not _is_met(waiver, finding):
        change = {"reason": f"{finding.reason} It does not meet its waiver ({waiver.tolerance})."}
    else:
        change = {
            "verdict": Verdict.WAIVED,
            "reason": f"{finding.reason} Waived by {spec.approved_by} until {spec.expires}, "
            f"while it is {waiver.tolerance}.",
            "advice": "Resolve it before the waiver expires.",
        }
    return finding.model_copy(update=change)


def waiver_record(waiver: BoundWaiver, unwaived: list[Finding]) -> WaiverRecord:
    met = [_is_met(waiver, finding) for finding in unwaived if _covers(waiver.spec, finding)]
    status: WaiverStatus = "unused" if not met else "applied" if all(met) else "exceeded"
    return WaiverRecord(
        **waiver.spec.model_dump(exclude={"min", "max", "within"}),
        tolerance=Range(**asdict(waiver.tolerance)),
        status=status if waiver.in_force else "expired",
    )


def _covers(waiver: Waiver, finding: Finding) -> bool:
    if not finding.verdict.blocks or (waiver.by and set(waiver.by) != set(finding.by)):
        return False
    if not (waiver.by and waiver.group):
        return True
    wanted = dict(zip(waiver.by, map(label_key, waiver.group), strict=True))
    return [wanted[name] for name in finding.by] == list(map(label_key, finding.group or ()))


def _is_met(waiver: BoundWaiver, finding: Finding) -> bool:
    """What is undefined meets no tolerance."""
    values = [*finding.estimates, *(finding.interval if waiver.on_interval else ())]
    return all(value is not None and waiver.tolerance.holds(value) for value in values)
