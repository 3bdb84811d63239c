"""A range of acceptable values, and the mistakes that can be made in declaring one."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, isclose, isnan

from fairgate.extensions import Metric
from fairgate.policy.checks import Limits


@dataclass(frozen=True)
class Tolerance:
    min: float = -inf
    max: float = inf

    @classmethod
    def of(cls, limits: Limits, parity: float | None) -> "Tolerance":
        if limits.within is not None and parity is not None:
            # 1 - 0.15 should be recorded as 0.85.
            return cls(*(float(f"{parity + side * limits.within:.15g}") for side in (-1, 1)))
        return cls(
            -inf if limits.min is None else limits.min, inf if limits.max is None else limits.max
        )

    def is_below(self, value: float) -> bool:
        return value < self.min and not isclose(value, self.min, rel_tol=1e-12)

    def is_above(self, value: float) -> bool:
        return value > self.max and not isclose(value, self.max, rel_tol=1e-12)

    def holds(self, *values: float) -> bool:
        """Limits are inclusive, whatever floating point makes of them. NaN is never within."""
        for value in values:
            if not self.min <= value <= self.max and (isnan(value) or self.excludes(value)):
                return False
        return True

    def excludes(self, *values: float) -> bool:
        """Whether they all lie beyond one limit."""
        return all(map(self.is_below, values)) or all(map(self.is_above, values))

    def excess(self, value: float) -> float:
        """How far it is past the nearer limit. Below 0, it is within."""
        return max(self.min - value, value - self.max)

    @property
    def is_one_sided(self) -> bool:
        return self.min == -inf or self.max == inf

    def __str__(self) -> str:
        if not self.is_one_sided:
            return f"{self.min:g} to {self.max:g}"
        return f"at least {self.min:g}" if self.max == inf else f"at most {self.max:g}"


def tolerance_mistakes(limits: Limits, metric: Metric) -> Iterator[tuple[str, str]]:
    """Each as the key at fault and a message."""
    name, parity, (lowest, highest) = metric.name, metric.parity, metric.bounds
    tolerance = Tolerance.of(limits, parity)
    if limits.within is not None and (limits.min is not None or limits.max is not None):
        yield "within", "`within` already sets both limits. Remove it, or `min` and `max`."
    elif limits.within is not None and parity is None:
        yield "within", f"{name} has no parity to be within. Write `{metric.example}`, say."
    elif tolerance.min > tolerance.max:
        yield "min", f"`min: {limits.min:g}` is above `max: {limits.max:g}`. Swap them."
    elif parity is not None and not tolerance.holds(parity):
        yield (
            "min" if tolerance.is_below(parity) else "max",
            f"equal treatment gives {name} the value {parity:g}, which is not {tolerance}. "
            f"Write `{metric.example}`, say.",
        )
    else:
        written = {"min": limits.min, "max": limits.max}
        if limits.within is not None:
            written = {"within": tolerance.min if tolerance.max > highest else tolerance.max}
        for key, limit in written.items():
            if limit is not None and not lowest <= limit <= highest:
                yield (
                    key,
                    f"{name} lies between {lowest:g} and {highest:g}, so it never reaches "
                    f"{limit:g}. Write a fraction, not a percentage: `{metric.example}`.",
                )
