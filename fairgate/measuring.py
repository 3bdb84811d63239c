"""Measures one check over its groupings, and has it judged."""

from dataclasses import replace

import numpy as np

from fairgate.judge.checks import judge_check
from fairgate.judge.findings import CheckResult
from fairgate.metrics.estimates import Measurement
from fairgate.policy.binding import BoundCheck
from fairgate.progress import step
from fairgate.registry import Registry
from fairgate.summaries.groups import Groups
from fairgate.summaries.summaries import Summaries, Summariser


def run_check(check: BoundCheck, summariser: Summariser, registry: Registry) -> CheckResult:
    step(f"checking {check.id!r}")
    groupings = [summariser.summaries(check, by) for by in check.groupings]
    # An empty group makes NaN, which the judge reads as undefined.
    with registry.running(check.metric), np.errstate(all="ignore"):
        measured = [_measure(check, summaries) for summaries in groupings]
        return judge_check(check, measured, summariser.loaded.policy)


def _measure(check: BoundCheck, summaries: Summaries) -> tuple[Groups, Measurement]:
    if not summaries.headcount.rows:
        return Groups(summaries.by, [], np.zeros(0, int), np.zeros(0)), Measurement([])
    measure = check.metric.measure_estimated if summaries.is_estimated else check.metric.measure
    assert measure
    measurement = measure(summaries, check.options)
    if len(summaries.by) > 1 and (constant := _constant_attributes(summaries)):
        obstacle = f"Nearly every row has the same {constant[0]}, so it would go untested."
        measurement = replace(measurement, obstacle=measurement.obstacle or obstacle)
    return measurement.groups or summaries.groups, measurement


def _constant_attributes(summaries: Summaries) -> list[str]:
    """The other attributes would still make groups of an intersection with one of these."""
    return [name for name in summaries.by if not summaries.headcount.varies(name)]
