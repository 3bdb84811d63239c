"""Turns the rulings on one group into its finding. Most metrics have one; some have several."""

from dataclasses import replace
from math import isnan

from fairgate.judge.findings import Finding
from fairgate.judge.readings import Reading
from fairgate.judge.rules import Rules, Ruling
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.metrics.estimates import quantile
from fairgate.summaries.groups import Groups


def to_finding(
    rulings: list[Ruling],
    rules: Rules,
    groups: Groups,
    *,
    names_group: bool,
    band: str | None = None,
) -> Finding:
    """The worst part gives the verdict and the reason, and the largest gives the figures."""
    parity, tolerance = rules.check.metric.parity or 0, rules.check.tolerance

    def prominence(ruling: Ruling) -> tuple[bool, bool, float]:
        value = ruling.reading.value
        return not isnan(value), not tolerance.holds(value), abs(value - parity)

    deciding, shown = rulings[0], rulings[0].reading
    if len(rulings) > 1:
        deciding = max(rulings, key=lambda ruling: (ruling.verdict.severity, prominence(ruling)))
        shown = max(rulings, key=prominence).reading
        shown = _with_other_parts(shown, [ruling.reading for ruling in rulings], rules, groups)
    return Finding(
        by=list(groups.by),
        group=_labels(groups, shown.group) if names_group else None,
        reference=_labels(groups, shown.reference),
        band=band,
        rows=shown.rows if shown.rows >= FEWEST_PUBLISHED_ROWS else None,
        value=shown.value,
        low=min(shown.low, shown.value),
        high=max(shown.high, shown.value),
        verdict=deciding.verdict,
        reason=deciding.reason,
        advice=deciding.advice,
        rows_needed=deciding.rows_needed,
        details=shown.details,
    )


def _labels(groups: Groups, position: int | None) -> list[str] | None:
    return None if position is None else list(groups.labels[position])


def _with_other_parts(
    shown: Reading, parts: list[Reading], rules: Rules, groups: Groups
) -> Reading:
    """The largest of several estimates is biased outwards, so its interval allows for the rest."""
    parity = rules.check.metric.parity or 0
    published = [part for part in parts if not part.withheld]
    if not published:
        return shown
    own = max(parity - shown.low, shown.high - parity)
    ends = [shown.low, shown.high]
    ends += [end for part in published for end in (part.low, part.high) if abs(end - parity) > own]
    if not shown.differs(quantile(rules.confidence, len(parts))):
        ends.append(parity)
    details = {
        part.part: {
            "value": part.value,
            "low": part.low,
            "high": part.high,
            "against": _labels(groups, part.reference),
            **part.details,
        }
        for part in published
    }
    return replace(shown, low=min(ends), high=max(ends), details=details)
