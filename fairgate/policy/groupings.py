"""Which groupings a check covers."""

from collections.abc import Sequence
from itertools import combinations

from fairgate.extensions import Metric, Scope
from fairgate.policy.checks import Check

GROUPING_KEYS = ("pairs", "without", "involving")
"""They stand for a `by` in a standard, which does not know a model's attributes."""


def groupings_of(check: Check, metric: Metric, attributes: Sequence[str]) -> list[tuple[str, ...]]:
    """The attributes of each grouping. The whole book has none."""
    if metric.scope is Scope.BOOK and not any(getattr(check, k) for k in ("by", *GROUPING_KEYS)):
        return [()]
    written = [tuple(by) for by in check.by or ()]
    singles = [by[0] for by in written if len(by) == 1] if written else attributes
    implied: list[tuple[str, ...]] = [] if written else [(name,) for name in singles]
    if check.pairs:
        implied += [by for by in combinations(singles, 2) if set(by) not in map(set, written)]
    return written + [by for by in implied if _is_wanted(by, check)]


def _is_wanted(by: tuple[str, ...], check: Check) -> bool:
    def holds_any(names: list[str] | None) -> bool:
        return not set(map(str.casefold, by)).isdisjoint(map(str.casefold, names or ()))

    return not holds_any(check.without) and (not check.involving or holds_any(check.involving))
