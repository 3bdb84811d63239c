"""Wording that the report formats share."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from fairgate.evidence.record import Evidence
from fairgate.judge.findings import CheckResult, Drivers, Finding
from fairgate.judge.verdicts import Verdict

NO_FIGURE = "\N{EN DASH}"
_HEADLINES = {
    Verdict.PASS: "every check is within the policy's tolerance",
    Verdict.WARN: "nothing blocks, but there are warnings to read",
    Verdict.WAIVED: "a breach is covered by a waiver",
    Verdict.INCONCLUSIVE: "the data do not show it to be within the policy's tolerance",
    Verdict.FAIL: "outside the policy's tolerance",
}
_MOST_DRIVERS_NAMED = 3


def headline(evidence: Evidence) -> str:
    if evidence.verdict is Verdict.PASS and any(each.verdict.blocks for each in evidence.checks):
        return "the checks that gate are within tolerance, but a report-only one is not shown to be"
    return _HEADLINES[evidence.verdict]


def finding_counts(check: CheckResult) -> str:
    return verdict_counts(check.findings)


def verdict_counts(findings: list[Finding]) -> str:
    """Such as `1 fail, 3 pass`."""
    counts = Counter(finding.verdict for finding in findings)
    return _counted({each: counts[each] for each in reversed(Verdict) if each in counts})


def _counted(counts: Mapping[Any, int]) -> str:
    return ", ".join(f"{count} {word}" for word, count in counts.items())


def _carried_by(drivers: Drivers) -> str:
    """Such as `Drivers of the gap in mean score: income 80% (proxy strength 0.21), ...`."""
    named = [
        f"{each.input} {each.share:.0%}"
        + ("" if each.proxy_strength is None else f" (proxy strength {each.proxy_strength:.2f})")
        for each in drivers.inputs[:_MOST_DRIVERS_NAMED]
        if each.share and each.share >= 0.05
    ]
    return f"Drivers of the gap in mean score: {', '.join(named)}." if named else ""


def drivers_of(check: CheckResult, finding: Finding) -> str:
    return "".join(_carried_by(each) for each in check.drivers if each.explains(finding))


def by_construction(evidence: Evidence) -> list[str]:
    """A sentence for each check with a finding that no data could have changed."""
    sentences = []
    for check in evidence.checks:
        if names := [f.by[0] for f in check.findings if f.details.get("by_construction") and f.by]:
            sentences.append(
                f"{check.id} holds by construction for {' and '.join(names)}, which no input is "
                "known to follow."
            )
    return sentences


def governance(evidence: Evidence) -> list[str]:
    """A sentence for each of waivers, baselines and clauses, where there is something to say."""
    policy, sentences = evidence.policy, []
    if waivers := evidence.waivers:
        counts = _counted(Counter(waiver.status for waiver in waivers))
        ends = [waiver.expires for waiver in waivers if waiver.status == "applied"]
        sentences.append(f"Waivers: {counts}." + (f" Next expiry: {min(ends)}." if ends else ""))
    if evidence.is_judged_on_another_day:
        sentences.append(f"Judged as of {evidence.as_of}, not the day of the run.")
    if policy.declined:
        sentences.append(f"Declined checks: {', '.join(policy.declined)}.")
    if policy.departures:
        sentences.append(f"Departures from the baseline: {len(policy.departures)}.")
    if evidence.frameworks:
        sentences.append(f"Clauses: {_counted(evidence.clause_counts)}.")
    if uncounted := evidence.uncounted_attestations:
        sentences.append(f"Attestations without their document, and not counted: {len(uncounted)}.")
    return sentences


def left_out(evidence: Evidence) -> list[str]:
    data = evidence.data
    return [f"{rows:,} with {cause}" for cause, rows in data.left_out.items()] + [
        f"{rows:,} with no {name}, from groupings by it" for name, rows in data.excluded.items()
    ]
