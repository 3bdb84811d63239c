"""Which groupings a check covers."""

from collections.abc import Sequence

from fairgate.extensions import Metric, Scope
from fairgate.policy.checks import Check


def groupings_of(check: Check, metric: Metric, attributes: Sequence[str]) -> list[tuple[str, ...]]:
    """The attributes of each grouping. The whole book has none."""
    if check.by:
        return [tuple(by) for by in check.by]
    return [()] if metric.scope is Scope.BOOK else [(name,) for name in attributes]
