"""Lays out each group's claims against its price, decile by decile."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from fairgate.judge.findings import CheckResult, Finding
from fairgate.report.plot import Axis

MOST_PANELS = 60
_METRICS = ("sufficiency_ratio", "calibration_ratio")


class Point(NamedTuple):
    """In percent of the panel, from its top left."""

    x: float
    y: float
    bottom: float
    top: float
    figures: dict[str, float]


@dataclass(frozen=True)
class Panel:
    finding: Finding
    lines: dict[str, list[Point]]
    """The reference's, if there is one, and then the group's."""
    score: Axis
    rate: Axis


def panels(check: CheckResult) -> list[Panel]:
    """The worst, in order. A group with too few claims in every decile has none."""
    if check.metric not in _METRICS:
        return []
    found: list[Panel] = []
    for finding in check.worst_first():
        sides = {"reference": finding.details.get("reference", {})}
        sides["group"] = finding.details.get("group", finding.details)
        if sides["group"].get("curve") and len(found) < MOST_PANELS:
            found.append(_panel(finding, {k: side.get("curve", []) for k, side in sides.items()}))
    return found


def _panel(finding: Finding, curves: dict[str, list[dict[str, Any]]]) -> Panel:
    points = [point for curve in curves.values() for point in curve]
    score = Axis.around([point["mean_score"] for point in points])
    # One wide interval runs off the top rather than squash the curves.
    most = max(point["rate"] for point in points)
    rate = Axis(0, min(max(point["high"] or 0 for point in points), 2 * most) * 1.03 or 1)

    def place(point: dict[str, Any]) -> Point:
        heights = (rate.at(point["rate"]), rate.at(point["low"]), rate.at(point["high"], 100))
        y, bottom, top = (round(100 - height, 2) for height in heights)
        return Point(score.at(point["mean_score"]), y, bottom, top, point)

    lines = {side: list(map(place, curve)) for side, curve in curves.items()}
    return Panel(finding, lines, score, rate)
