"""Lays out the findings of each pair of attributes as a grid."""

from collections.abc import Iterator
from typing import NamedTuple

from fairgate.judge.findings import CheckResult, Finding, group_name
from fairgate.judge.verdicts import Verdict
from fairgate.judge.wording import figure
from fairgate.labels import RARE
from fairgate.report.phrases import NO_FIGURE

_MOST_COLUMNS = 40
_COLUMNS_THAT_FIT = 6

Place = tuple[str, ...]


class Cell(NamedTuple):
    verdict: Verdict | None
    text: str
    shade: int = 4
    """In percent."""


class HeatMap(NamedTuple):
    down: str
    across: str
    columns: list[str]
    rows: dict[str, list[Cell]]


def heat_maps(check: CheckResult) -> Iterator[HeatMap]:
    pairs: dict[Place, dict[Place, Finding]] = {}
    for each in check.findings:
        if each.group and len(each.group) == 2 and not each.band and group_name(each.group) != RARE:
            pairs.setdefault(tuple(each.by), {})[tuple(each.group)] = each
    for by, found in pairs.items():
        # A subgroup may be set against the whole book, which is no cell.
        against = dict.fromkeys(tuple(each.reference or ()) for each in found.values())
        references: list[Place] = [each for each in against if len(each) == 2]
        labels = _labels(list(found), references)
        first, second = map(len, labels)
        down = 0 if second <= _COLUMNS_THAT_FIT or first >= second else 1
        if len(found) > 1 and len(columns := labels[1 - down]) <= _MOST_COLUMNS:
            cells = dict.fromkeys(references, Cell(None, "reference")) | _cells(check, found)
            blank = Cell(None, "no finding")
            rows = {
                row: [cells.get((each, row) if down else (row, each), blank) for each in columns]
                for row in labels[down]
            }
            yield HeatMap(by[down], by[1 - down], columns, rows)


def _labels(found: list[Place], references: list[Place]) -> list[list[str]]:
    """Findings come in order but with gaps, so a new label goes after the one that preceded it."""
    seconds: list[str] = []
    for before, (first, second) in zip([None, *found], found, strict=False):
        if second not in seconds:
            at = seconds.index(before[1]) + 1 if before and before[0] == first else 0
            seconds.insert(at, second)
    named = [each for each in references if each[0] != RARE]
    return [
        list(dict.fromkeys([*labels, *(each[side] for each in named)]))
        for side, labels in enumerate(([first for first, _ in found], seconds))
    ]


def _cells(check: CheckResult, found: dict[Place, Finding]) -> dict[Place, Cell]:
    tolerance = check.tolerance.tolerance
    assessed = [each for each in found.values() if each.verdict is not Verdict.UNASSESSED]
    values = [each.value for each in assessed if each.value is not None] or [0]
    best = max(values) if check.tolerance.max is None else min(values)
    centre = best if check.parity is None else check.parity
    furthest = max(max(values) - centre, centre - min(values)) or 1

    def cell(finding: Finding) -> Cell:
        if finding.value is None:
            return Cell(finding.verdict, NO_FIGURE)
        depth = min(abs(finding.value - centre) / furthest, 1)
        return Cell(finding.verdict, figure(finding.value, tolerance), round(4 + 36 * depth))

    return {place: cell(finding) for place, finding in found.items()}
