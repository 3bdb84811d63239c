"""The tightenings that can let a model through, which only data can rule out.

A narrower tolerance counts more groups as too small to assess. More groupings or a higher
confidence ask more of a `fail`. Either way, a small group's block can become a warning.
"""

from collections.abc import Iterator, Mapping
from math import inf

import yaml

from fairgate.extensions import Metric, Scope
from fairgate.policy.binding import metric_options
from fairgate.policy.checks import Terms
from fairgate.policy.document import Problem
from fairgate.policy.inheritance import terms_of
from fairgate.policy.schema import Policy
from fairgate.policy.tolerance import Tolerance


def unguarded_tightenings(
    old: Policy, new: Policy, metrics: Mapping[str, Metric]
) -> Iterator[Problem]:
    """The checks that are no longer judged on terms that they were. `new` must be no looser."""
    for name, check in new.checks.items():
        before, metric = old.checks.get(name), metrics.get(check.metric)
        if not (before and metric) or before.report_only:
            continue
        if options := metric_options(check, metric)[0]:
            metric = options.tailor(metric, new)
        was, now = (terms_of(name, each, metric, each) for each in (old, new))
        if not (was.by or metric.scope is Scope.GROUPS or was.confidence != now.confidence):
            continue
        kept = check.inherited or []
        guarded = [_essence(each, metric) for each in (now, *kept)]
        earlier = [*(before.inherited or ()), was]
        if lost := [each for each in earlier if _essence(each, metric) not in guarded]:
            remedy = f"To keep the old ones too, write `inherited: {_written([*kept, *lost])}`"
            if metric.scope is not Scope.BOOK and not was.by:
                # A standard that leaves the attributes to its heirs has no groupings to name.
                remedy = "Lint its heirs to see how each can keep the old ones"
            yield Problem(("checks", name), f"check {name!r} has new terms. {remedy}.")


def _essence(terms: Terms, metric: Metric) -> object:
    groupings = set(map(frozenset, terms.by or ()))
    return Tolerance.of(terms, metric.parity), groupings, terms.confidence


def _written(terms: list[Terms]) -> str:
    plain = [each.model_dump(mode="json", exclude_none=True) for each in terms]
    return yaml.safe_dump(
        plain, default_flow_style=True, sort_keys=False, allow_unicode=True, width=inf
    ).strip()
