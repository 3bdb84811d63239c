"""A comparison of two bundles, for the terminal."""

from collections.abc import Iterator

from fairgate.evidence.diff import CheckDiff, Diff, Move
from fairgate.evidence.stored import StoredCheck, StoredFinding, StoredInput
from fairgate.judge.wording import figure
from fairgate.report.columns import aligned

_MOST_SHIFTS = 5


def diff_lines(diff: Diff, *, everything: bool = False) -> Iterator[str]:
    old, new = diff.old, diff.new
    yield f"Verdict   {_change(old.verdict, new.verdict)}"
    runs = (f"{run.name} on {run.created:%Y-%m-%d}" for run in (old, new))
    yield f"Run       {_change(*runs)}"
    yield f"Data      {_change(_input(old.data), _input(new.data))}"
    yield f"Model     {_change(_input(old.model), _input(new.model))}"
    yield from (f"Changed   {message}" for message in diff.changed)
    yield from [f"LOOSENED  {message}" for message in diff.loosened] or ["Loosened  nothing"]
    for check in sorted(diff.checks, key=lambda check: not check.is_worse):
        yield ""
        yield from _check(check, everything)


def _change(old: str, new: str) -> str:
    return f"{old} (same)" if old == new else f"{old} -> {new}"


def _input(stored: StoredInput | None) -> str:
    return f"{stored.file or 'live'} {stored.sha256[:12]}" if stored else "none"


def _verdicts(*judged: StoredCheck | StoredFinding | None) -> str:
    return _change(*(each.verdict if each else "absent" for each in judged))


def _check(check: CheckDiff, everything: bool) -> Iterator[str]:
    yield f"{check.id}: {_verdicts(check.old, check.new)}" + ("  WORSE" if check.is_worse else "")
    if check.old and check.new and check.old.tolerance != check.new.tolerance:
        yield f"  tolerance: {check.old.tolerance.tolerance} -> {check.new.tolerance.tolerance}"
    new_verdicts = sum(move.verdict_changed for move in check.moves if check.old and check.new)
    shown = check.moves if everything else check.moves[: new_verdicts + _MOST_SHIFTS]
    rows = [(move.subject, _values(check, move), _verdicts(move.old, move.new)) for move in shown]
    yield from (f"  {line}" for line in aligned(rows))
    if hidden := len(check.moves) - len(shown):
        yield f"  ... and {hidden:,} more, which --all shows."
    if not check.moves:
        yield "  No finding moved."


def _values(check: CheckDiff, move: Move) -> str:
    old, new = (
        figure(finding.value, side.tolerance.tolerance)
        if side and finding and finding.value is not None
        else "-"
        for side, finding in ((check.old, move.old), (check.new, move.new))
    )
    shift = f" ({move.shift:+.2g})" if move.shift else ""
    if move.old and move.new and move.old.reference != move.new.reference:
        shift += ", against another group"
    return f"{old} -> {new}{shift}"
