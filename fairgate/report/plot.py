"""Places figures on an axis of a plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

from fairgate.judge.findings import CheckResult
from fairgate.judge.verdicts import Verdict

_MARGIN = 0.08


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @classmethod
    def around(cls, values: Sequence[float]) -> "Axis":
        """Takes in them all, with a margin."""
        low, high = min(values), max(values)
        margin = (high - low or abs(high) or 1) * _MARGIN
        return cls(low - margin, high + margin)

    @classmethod
    def of(cls, check: CheckResult) -> "Axis":
        """A tiny group's interval runs off the edge rather than squash all the others."""
        marks = [check.tolerance.min, check.tolerance.max, check.parity]
        marks += [check.warn.min, check.warn.max] if check.warn else []
        marks += [finding.value for finding in check.findings]
        core = [mark for mark in marks if mark is not None]
        assessed = [each for each in check.findings if each.verdict is not Verdict.UNASSESSED]
        ends = core + [end for each in assessed for end in (each.low, each.high) if end is not None]
        reach = 2 * (max(core) - min(core)) or abs(core[0]) or 1
        low, high = max(min(ends), min(core) - reach), min(max(ends), max(core) + reach)
        margin = (high - low or reach) * _MARGIN
        return cls(low - margin, high + margin)

    def at(self, value: float | None, otherwise: float = 0) -> float:
        """The position in percent of the width, or `otherwise` for a value with no bound."""
        if value is None:
            return otherwise
        return round(min(max(100 * (value - self.low) / (self.high - self.low), 0), 100), 2)

    def apart(self, *marks: float | None) -> list[float]:
        """The marks whose labels do not run into an earlier one's."""
        kept: list[float] = []
        for mark in marks:
            if mark is not None and all(abs(self.at(mark) - self.at(each)) > 8 for each in kept):
                kept.append(mark)
        return kept

    def ticks(self) -> list[float]:
        """Two to five round numbers."""
        rough = (self.high - self.low) / 5
        unit = 10.0 ** floor(log10(rough))
        step = next(size * unit for size in (1, 2, 5, 10) if size * unit >= rough)
        return [step * at for at in range(ceil(self.low / step), floor(self.high / step) + 1)]
