"""Sets the findings from several proxies of one characteristic side by side."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

from fairgate.judge.findings import Finding
from fairgate.labels import label_key
from fairgate.policy.attributes import Attribute


def side_by_side(findings: list[Finding], protected: Mapping[str, Attribute]) -> list[Finding]:
    """Two proxies agree if their ranges overlap. Each still gates by itself."""

    def characteristics(by: Sequence[str]) -> list[str]:
        return [label_key(protected[name].characteristic or name) for name in by]

    def question(finding: Finding) -> Hashable:
        names = characteristics(finding.by)
        sides = (
            zip(names, side or (), strict=False) for side in (finding.group, finding.reference)
        )
        cells = [frozenset((name, label_key(x)) for name, x in side) for side in sides]
        return *cells, finding.band

    groupings = [by for by in {tuple(each.by) for each in findings} if set(by) <= protected.keys()]
    if len({frozenset(characteristics(by)) for by in groupings}) == len(groupings):
        return findings
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for position, finding in enumerate(findings):
        if finding.group and finding.value is not None and tuple(finding.by) in groupings:
            alike[question(finding)].append(position)
    compared = list(findings)
    for positions in alike.values():
        for position in positions:
            others = [
                findings[each] for each in positions if findings[each].by != findings[position].by
            ]
            if others:
                compared[position] = _beside(findings[position], others)
    return compared


def _beside(finding: Finding, others: list[Finding]) -> Finding:
    rows = [
        each.model_dump(mode="json", include={"by", "value", "low", "high", "verdict"})
        | {"agrees": _overlap(each, finding)}
        for each in others
    ]
    reason = finding.reason
    if differing := [" and ".join(each.by) for each in others if not _overlap(each, finding)]:
        reason += f" It disagrees with {', '.join(differing)}, so an assumption is likely false."
    details = finding.details | {"other_proxies": rows}
    return finding.model_copy(update={"details": details, "reason": reason})


def _overlap(first: Finding, second: Finding) -> bool:
    return first.interval[0] <= second.interval[1] and second.interval[0] <= first.interval[1]
