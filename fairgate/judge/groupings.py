"""Judges one grouping of one check."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import nan
from typing import Any

import numpy as np

from fairgate.extensions import Scope
from fairgate.judge.findings import Finding, group_name
from fairgate.judge.parts import to_finding
from fairgate.judge.readings import Reading, level_readings
from fairgate.judge.references import Pairing
from fairgate.judge.rules import Rules, Ruling
from fairgate.judge.verdicts import Verdict, worst
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.metrics.estimates import Comparison, Levels, Measurement
from fairgate.policy.binding import BoundCheck
from fairgate.policy.checks import Statistics
from fairgate.summaries.groups import Groups


@dataclass(frozen=True)
class Judged:
    findings: list[Finding]
    too_much_unassessed: str | None
    """Why the small groups make the check inconclusive, if they do."""


class GroupingJudge:
    """Reads first and judges later, since a `fail` depends on the whole check's comparisons."""

    def __init__(
        self, check: BoundCheck, groups: Groups, measurement: Measurement, statistics: Statistics
    ) -> None:
        self._check, self._groups, self._statistics = check, groups, statistics
        self._obstacle, self._hint = measurement.obstacle, measurement.when_too_small
        self._names_groups = bool(groups.by) and check.metric.scope is not Scope.GROUPING
        self.comparisons = 0
        self._readings: dict[int, list[Reading]] = {}
        self._bands: dict[str, list[Reading]] = {}
        if not len(groups):
            self._obstacle = "Every row is left out of this grouping. Fill in the attribute."
        elif len(groups) == 1 and groups.by and check.metric.parity is not None:
            self._obstacle = "There is only one group, so there is nothing to compare."
        else:
            for part in measurement.parts:
                for reading in self._read(part):
                    self._readings.setdefault(reading.group, []).append(reading)
            self._bands = {
                name: self._read(band, is_band=True) for name, band in measurement.bands.items()
            }

    def judge(self, rules: Rules) -> Judged:
        if self._obstacle or not self._readings:
            return Judged(self._obstructed(rules), None)
        is_lenient = self._check.spec.lenient_intersections and len(self._groups.by) > 1
        if is_lenient and rules.when_uncertain == "block":
            rules = replace(rules, when_uncertain="warn")
        rulings = [list(map(rules.apply, parts)) for _, parts in sorted(self._readings.items())]
        rulings = _settled(rulings, rules, Verdict.INCONCLUSIVE)
        if gap := self._too_much_unassessed(rulings):
            rulings = _settled(rulings, rules, Verdict.UNASSESSED)
            gap = self._too_much_unassessed(rulings)
        findings = [self._finding(parts, rules) for parts in rulings]
        findings += self._band_findings(rulings, rules)
        if self._groups.missing_reference and self._names_groups and self._has_references:
            findings.append(
                self._inconclusive(
                    f"The reference, {group_name(list(self._groups.missing_reference))}, has under "
                    f"{FEWEST_PUBLISHED_ROWS} rows here. Name a larger group, or none."
                )
            )
        return Judged(findings, gap and f"{gap} {self._hint}".strip())

    @property
    def _has_references(self) -> bool:
        return any(parts[0].reference is not None for parts in self._readings.values())

    def _read(self, part: Levels | Comparison, *, is_band: bool = False) -> list[Reading]:
        check, statistics = self._check, self._statistics
        expected = 1 if check.metric.scope is Scope.GROUPING else len(self._groups)
        if len(part.rows) != expected:
            raise ValueError(f"it gave {len(part.rows)} estimates, not {expected}")
        if isinstance(part, Levels):
            readings = level_readings(
                part, check.tolerance, check.metric.parity, statistics.confidence
            )
            self.comparisons += sum(not reading.withheld for reading in readings)
            return readings
        pairing = Pairing(part, self._groups, check, statistics)
        readings = pairing.readings(only_suspects=is_band)
        self.comparisons += pairing.comparisons
        return readings

    def _band_findings(self, overall: list[list[Ruling]], rules: Rules) -> Iterator[Finding]:
        """The bands that fail, but for those that only repeat their group's own failure."""
        failed = {
            ruling.reading.group: ruling.reading.value
            for parts in overall
            for ruling in parts
            if ruling.verdict is Verdict.FAIL
        }
        for band, readings in self._bands.items():
            for ruling in map(rules.for_bands.apply, readings):
                reading = ruling.reading
                value = failed.get(reading.group)
                is_news = value is None or value < reading.low or value > reading.high
                if ruling.verdict is Verdict.FAIL and is_news:
                    yield self._finding([ruling], rules, band)

    def _obstructed(self, rules: Rules) -> list[Finding]:
        reason = self._obstacle or "There is nothing to compare."
        # Figures that mean nothing are not given, and so cannot meet a waiver either.
        undefined: dict[str, Any] = dict.fromkeys(("value", "low", "high"), nan)
        undecided = [
            [Ruling(replace(part, **undefined), Verdict.INCONCLUSIVE, reason) for part in parts]
            for _, parts in sorted(self._readings.items())
        ]
        return [self._finding(parts, rules) for parts in undecided] or [self._inconclusive(reason)]

    def _finding(self, rulings: list[Ruling], rules: Rules, band: str | None = None) -> Finding:
        return to_finding(rulings, rules, self._groups, names_group=self._names_groups, band=band)

    def _inconclusive(self, reason: str) -> Finding:
        return Finding(by=list(self._groups.by), verdict=Verdict.INCONCLUSIVE, reason=reason)

    def _too_much_unassessed(self, rulings: list[list[Ruling]]) -> str | None:
        unassessed = [
            parts[0].reading.group
            for parts in rulings
            if worst(ruling.verdict for ruling in parts) is Verdict.UNASSESSED
        ]
        by = " and ".join(self._groups.by)
        if len(unassessed) == len(rulings):
            return f"There are too few rows to assess anything{f' by {by}' if by else ''}."
        if not unassessed:
            return None
        share = self._groups.share(np.bincount(unassessed, minlength=len(self._groups)) > 0)
        allowed = self._statistics.max_unassessed
        if share > allowed:
            return (
                f"By {by}, groups too small to assess hold {share:.1%} of the book, and the "
                f"policy allows {allowed * 100:g}%."
            )
        return None


def _settled(rulings: list[list[Ruling]], rules: Rules, verdict: Verdict) -> list[list[Ruling]]:
    return [[rules.settle(r) if r.verdict is verdict else r for r in parts] for parts in rulings]
