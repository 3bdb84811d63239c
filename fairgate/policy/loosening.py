"""Every way in which one policy is looser than another.

A change counts unless it is known to tighten, so a key that is added later is frozen by default.
"""

from collections.abc import Iterator, Mapping
from typing import get_args

from pydantic import BaseModel

from fairgate.extensions import Metric
from fairgate.policy.binding import metric_options
from fairgate.policy.checks import Check, WhenUncertain
from fairgate.policy.document import KeyPath, Problem
from fairgate.policy.groupings import groupings_of
from fairgate.policy.schema import Policy
from fairgate.policy.tolerance import Tolerance

_STRICTEST_FIRST = get_args(WhenUncertain)
_MAY_TIGHTEN = {
    *("min", "max", "within", "warn", "by", "when_uncertain", "one_way", "report_only"),
}


def loosenings(old: Policy, new: Policy, metrics: Mapping[str, Metric]) -> list[Problem]:
    """Each has the path of its key in `new`. What is under test may differ: the data's and the
    model's files, the score and the decision."""
    problems = [*_statistics(old, new), *_inputs(old, new)]
    for name, attribute in old.protected.items():
        here = ("protected", name)
        if name not in new.protected:
            problems.append(Problem(here, f"attribute {name!r} is removed."))
            continue
        before = attribute.model_copy(update={"column": old.column_of(name)})
        after = new.protected[name].model_copy(update={"column": new.column_of(name)})
        problems += _of(f"attribute {name!r}", here, changes(before, after))
    for name in old.checks:
        here = ("checks", name)
        if name not in new.checks:
            problems.append(Problem(here, f"check {name!r} is removed."))
        else:
            problems += _of(f"check {name!r}", here, _check(name, old, new, metrics))
    return list(dict.fromkeys(problems))


def changes(old: BaseModel, new: BaseModel, *keys: str) -> Iterator[tuple[str, str]]:
    """Those of the keys that differ, each with a message. By default, of all the keys."""
    for key in keys or type(old).model_fields:
        if getattr(old, key) != getattr(new, key):
            before, after = (_written(each.model_dump(mode="json")[key]) for each in (old, new))
            yield key, f"`{key}` changes from {before} to {after}."


def _written(value: object) -> str:
    if isinstance(value, dict):
        pairs = (f"{key}: {_written(item)}" for key, item in value.items() if item is not None)
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_written, value))}]"
    if isinstance(value, float):
        return f"{value:.15g}"
    return "unset" if value is None else str(value)


def _of(subject: str, here: KeyPath, found: Iterator[tuple[str, str]]) -> list[Problem]:
    return [Problem((*here, key), f"{subject}: {message}") for key, message in found]


def _is_laxer(old: WhenUncertain, new: WhenUncertain) -> bool:
    return _STRICTEST_FIRST.index(new) > _STRICTEST_FIRST.index(old)


def _statistics(old: Policy, new: Policy) -> list[Problem]:
    before, after = old.statistics, new.statistics
    # Wider intervals turn a fail into an uncertain finding, which `warn` then lets through.
    warns = any((c.when_uncertain or after.when_uncertain) == "warn" for c in new.checks.values())
    tightens = {
        "confidence": after.confidence > before.confidence and not warns,
        "when_uncertain": not _is_laxer(before.when_uncertain, after.when_uncertain),
        "max_unassessed": after.max_unassessed < before.max_unassessed,
    }
    looser = (change for change in changes(before, after) if not tightens.get(change[0]))
    return _of("statistics", ("statistics",), looser)


def _inputs(old: Policy, new: Policy) -> Iterator[Problem]:
    roles = ("outcome", "exposure", "weight")
    for key, message in changes(old, new, *roles):
        if getattr(old, key) or (key != "outcome" and not old.is_standard):
            yield Problem((key,), message)
    if old.model and new.model and new.model.max_unseen > old.model.max_unseen:
        yield from _of("model", ("model",), changes(old.model, new.model, "max_unseen"))
    for key in ("contract", "expectations"):
        if (rules := getattr(old.data, key, None)) and rules != getattr(new.data, key, None):
            yield Problem(("data", key), f"data: `{key}` is replaced or removed.")


def _check(
    name: str, old: Policy, new: Policy, metrics: Mapping[str, Metric]
) -> Iterator[tuple[str, str]]:
    before, after = old.checks[name], new.checks[name]
    yield from changes(before, after, *(k for k in Check.model_fields if k not in _MAY_TIGHTEN))
    for key in ("one_way", "report_only"):
        if getattr(after, key) and not getattr(before, key):
            yield key, f"`{key}` is added."
    was = before.when_uncertain or old.statistics.when_uncertain
    now = after.when_uncertain or new.statistics.when_uncertain
    if (before.when_uncertain or after.when_uncertain) and _is_laxer(was, now):
        yield "when_uncertain", f"`when_uncertain` changes from {was} to {now}."
    if before.metric != after.metric:
        return
    if not (metric := metrics.get(before.metric)):
        if before != after:
            yield "metric", f"it changes, and {before.metric!r} is not installed to judge how."
        return
    options = [metric_options(spec, metric)[0] for spec in (before, after)]
    if options[0] is not None and options[1] is not None:
        yield from changes(options[0], options[1])
        metric = options[1].tailor(metric, new)
    yield from _limits(before, after, metric.parity)
    attributes = list(old.protected | new.protected)
    kept = set(map(frozenset, groupings_of(after, metric, list(new.protected))))
    wanted = groupings_of(before, metric, attributes)
    if lost := [" and ".join(by) or "the whole book" for by in wanted if frozenset(by) not in kept]:
        yield "by", f"`by` no longer covers {', '.join(lost)}."


def _limits(before: Check, after: Check, parity: float | None) -> Iterator[tuple[str, str]]:
    was, now = Tolerance.of(before, parity), Tolerance.of(after, parity)
    if not was.holds(now.min, now.max):
        key = "within" if after.within else "min" if was.is_below(now.min) else "max"
        yield key, f"the tolerance widens from {was} to {now}."
    if before.warn:
        amber = Tolerance.of(after.warn, parity) if after.warn else Tolerance()
        warns_outside = max(amber.min, now.min), min(amber.max, now.max)
        if not (was := Tolerance.of(before.warn, parity)).holds(*warns_outside):
            yield "warn", f"`warn` widens from {was} to {amber if after.warn else 'unset'}."
