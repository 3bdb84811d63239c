"""A page that shows how each check's worst group has moved, run by run."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fairgate.archive.ledger import Entry
from fairgate.archive.verifying import open_entry
from fairgate.errors import FairgateError
from fairgate.evidence.bundle import refuse_inside_bundle
from fairgate.evidence.disk import explaining
from fairgate.evidence.stored import RunWithChecks, StoredCheck, StoredFinding
from fairgate.judge.verdicts import Verdict
from fairgate.report.html import render_template
from fairgate.report.plot import Axis

MOST_RUNS = 24


@dataclass(frozen=True)
class Point:
    run: RunWithChecks
    check: StoredCheck | None
    """None if this run had no such check."""

    @property
    def worst(self) -> StoredFinding | None:
        """The nearest to a limit, or the furthest past it. Tiny groups' noise comes last."""
        if self.check is None:
            return None
        # An infinite value is recorded as null. The next worst must not stand in for it.
        if any(each.value is None and each.verdict == Verdict.FAIL for each in self.check.findings):
            return None
        limits = self.check.tolerance.tolerance
        ranked = (
            (each.verdict != Verdict.UNASSESSED, limits.excess(each.value), index)
            for index, each in enumerate(self.check.findings)
            if each.value is not None
        )
        worst = max(ranked, default=None)
        return self.check.findings[worst[-1]] if worst else None

    @property
    def limits(self) -> list[float]:
        ends = (self.check.tolerance.min, self.check.tolerance.max) if self.check else ()
        return [end for end in ends if end is not None]


@dataclass(frozen=True)
class Trend:
    id: str
    metric: str
    points: list[Point]

    @property
    def axis(self) -> Axis:
        worst = [finding for point in self.points if (finding := point.worst)]
        marks = [end for each in worst for end in (each.low, each.value, each.high)]
        marks += [limit for point in self.points for limit in point.limits]
        return Axis.around([mark for mark in marks if mark is not None] or [0])


@dataclass(frozen=True)
class History:
    name: str
    total: int
    runs: list[RunWithChecks]

    @property
    def trends(self) -> list[Trend]:
        by_run = [{(check.id, check.metric): check for check in run.checks} for run in self.runs]
        return [
            Trend(
                *key, [Point(run, has.get(key)) for run, has in zip(self.runs, by_run, strict=True)]
            )
            for key in dict.fromkeys(key for has in reversed(by_run) for key in has)
        ]


def histories(archive: Path, entries: Sequence[Entry]) -> list[History]:
    """Only the bundles that are drawn are opened, and each is verified against the ledger."""
    by_name = defaultdict(list)
    # A bundle has a second entry if it was added again with more sign-offs.
    for entry in {entry.line.bundle: entry for entry in entries}.values():
        if run := entry.line.run:
            by_name[run.name].append((run.created, entry.line.number, entry))
    return [
        History(
            name,
            len(dated),
            [open_entry(archive, entry).result() for *_, entry in sorted(dated)[-MOST_RUNS:]],
        )
        for name, dated in sorted(by_name.items())
    ]


def write_trends(page: Path, archive: Path, entries: Sequence[Entry], head: str | None) -> None:
    if page.resolve().is_relative_to(archive.resolve()):
        raise FairgateError(f"{page}: this is inside the archive. Write the page elsewhere.")
    refuse_inside_bundle(page)
    text = render_template("trends.html", histories=histories(archive, entries), head=head)
    with explaining(page, "write the page", "Choose another path."):
        page.write_bytes(text.encode())
