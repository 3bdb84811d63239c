"""Measures each kind of entry, and words the result as rows of a table."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import floor, log10

from threadpoolctl import threadpool_limits

from benchmarks.cases.commands import BookCommand, Command
from benchmarks.cases.gate import GATE, Gate
from benchmarks.page import Row
from benchmarks.peers.peers import Peer
from benchmarks.processes import Timing
from benchmarks.targets.target import Target
from benchmarks.workspace import LARGE, SIZES, Workspace


@dataclass(frozen=True)
class Plan:
    space: Workspace
    sizes: tuple[int, ...]
    thorough: bool = False


def case_rows(case: Gate | BookCommand, plan: Plan) -> Iterator[Row]:
    row = {"Case": f"`{case.name}`", "Work": case.about}
    for rows in plan.sizes:
        yield row | {SIZES[rows]: case.skipped.get(rows) or _time_case(case, rows, plan)}


def _time_case(case: Gate | BookCommand, rows: int, plan: Plan) -> str:
    space, jobs = plan.space, case.jobs(plan.space, rows)
    if rows == LARGE and not (plan.thorough or case is GATE):
        jobs = jobs[:1]
    read_only = case.file.read_only(space, rows)
    script, first, *python = space.stopwatch.time(
        read_only, *jobs, seconds=5 if plan.thorough else 1
    )
    space.timings[rows][case.name] = first
    ratios = f"{figure(first.seconds / script.seconds)}x"
    ratios += "".join(f" ({figure(each.seconds / script.seconds)}x)" for each in python)
    return f"{figure(first.seconds)} s, {ratios}, {figure(first.megabytes)} MB"


def command_rows(command: Command, plan: Plan) -> Iterator[Row]:
    first, *large = map(_cost, plan.space.stopwatch.time(*command.jobs(plan.space)))
    yield {
        "Case": f"`{command.name}`",
        "Command": ", ".join(filter(None, [f"`{command.command}`", command.note])),
        "Small": first,
        "Large": "".join(large),
    }


def peer_rows(peer: Peer, plan: Plan) -> Iterator[Row]:
    for rows in peer.sizes:
        if rows in SIZES and rows not in plan.sizes:
            continue
        row = {"Peer and work": f"{peer.package} {peer.version}: {peer.about}, {rows:,} rows"}
        if rows in peer.skipped:
            yield row | {"The peer": peer.skipped[rows]}
            continue
        theirs, ours, difference = peer.race(plan.space, rows)
        yield row | {
            "The peer": _cost(theirs),
            "fairgate": _cost(ours),
            "Times as fast": figure(theirs.seconds / ours.seconds),
            "Figures differ by": f"{difference:.0e}" if difference else "0",
        }


def target_rows(target: Target, plan: Plan) -> Iterator[Row]:
    if not set(target.needs) <= set(plan.sizes):
        return
    with threadpool_limits(target.threads):
        outcomes = list(target.measure(plan.space))
    for each in outcomes:
        side, limit = ("least", each.at_least) if each.at_most is None else ("most", each.at_most)
        measured = figure(each.value, digits=3) + each.unit
        yield {
            "Target": each.about,
            "Limit": f"at {side} {limit:,}{each.unit}",
            "Measured": f"{measured} ({each.note})" if each.note else measured,
            "Result": "met" if each.met else "**missed**",
        }


def figure(value: float, digits: int = 2) -> str:
    """With that many significant digits, or all of a whole number's, and four decimals at most."""
    rounded = abs(float(f"{value:.{digits}g}"))
    decimals = digits - 1 - floor(log10(rounded)) if rounded > 0 else 0
    return f"{value:,.{min(max(decimals, 0), 4)}f}"


def _cost(timing: Timing) -> str:
    return f"{figure(timing.seconds)} s, {figure(timing.megabytes)} MB"
