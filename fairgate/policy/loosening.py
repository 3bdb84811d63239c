"""Every way in which one policy is looser than another.

A change counts unless it is known to tighten, so a key that is added later is frozen by default.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import get_args

from pydantic import BaseModel

from fairgate.extensions import Metric
from fairgate.policy.binding import metric_options
from fairgate.policy.checks import Check, WhenUncertain
from fairgate.policy.document import KeyPath, Problem
from fairgate.policy.files import InputFile, input_files, with_files
from fairgate.policy.groupings import GROUPING_KEYS, groupings_of
from fairgate.policy.schema import CONTRACTS, Policy
from fairgate.policy.tolerance import Tolerance

_STRICTEST_FIRST = get_args(WhenUncertain)
_EXCUSES = ("lenient_intersections", "one_way", "report_only")
_MAY_TIGHTEN = {
    *("min", "max", "within", "warn", "by", "when_uncertain", *_EXCUSES),
    *("maps_to", "owner", "waivable", "inherited", *GROUPING_KEYS),
}


IsSame = Callable[[InputFile, InputFile], bool]
"""Whether the old policy's file and the new one's are one and the same."""


def loosenings(
    old: Policy,
    new: Policy,
    metrics: Mapping[str, Metric],
    is_same: IsSame = lambda before, after: before.path == after.path,
) -> list[Problem]:
    """Each has the path of its key in `new`. What is under test may differ: the data's and the
    model's files, the score and the decision."""
    problems = [
        *_statistics(old, new),
        *_inputs(old, new),
        *_files(old, new, metrics, is_same),
        *_clauses(old, new),
        *_waivers(old, new),
    ]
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
    """Those of the keys that differ, each with a message. By default, of all the keys.

    A path says little of its file, so paths are not compared here.
    """
    for key in keys or type(old).model_fields:
        was, now = (with_files(getattr(each, key), lambda *_: "") for each in (old, new))
        if was != now:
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
    tightens = {
        "confidence": after.confidence > before.confidence,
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
    before, after = (each.data and each.data.protected for each in (old, new))
    if before and after and not (after.min_matched or 0) > (before.min_matched or 1):
        yield from _of("data", ("data", "protected"), changes(before, after, "min_matched"))


def _files(
    old: Policy, new: Policy, metrics: Mapping[str, Metric], is_same: IsSame
) -> Iterator[Problem]:
    """Any file but a contract goes only with a key, whose loss is reported."""
    kept = {each.key: each for each in input_files(new, metrics)}
    for before in (each for each in input_files(old, metrics) if each.sets_terms):
        after = kept.get(before.key)
        if before.role in CONTRACTS and not (after and is_same(before, after)):
            yield Problem(before.key, f"data: `{before.role}` is replaced or removed.")
        elif after and not is_same(before, after):
            yield Problem(before.key, f"{before.title} is replaced.")


def _clauses(old: Policy, new: Policy) -> Iterator[Problem]:
    for name in old.frameworks or ():
        if name not in (new.frameworks or ()):
            yield Problem(("frameworks",), f"framework {name!r} is removed.")
    for name, catalogue in old.catalogues.items():
        kept = new.catalogues[name].clauses if name in new.catalogues else {}
        if lost := [key for key, clause in catalogue.clauses.items() if kept.get(key) != clause]:
            message = f"catalogue {name!r} changes or loses {', '.join(lost)}."
            yield Problem(("catalogues", name), message)


def _waivers(old: Policy, new: Policy) -> Iterator[Problem]:
    before, after = old.waiver_rules, new.waiver_rules
    tightens = {
        "max_months": after.max_months < before.max_months,
        "approvers": not before.approvers
        or (after.approvers and set(after.approvers) <= set(before.approvers)),
    }
    looser = (change for change in changes(before, after) if not tightens.get(change[0]))
    yield from _of("waiver_rules", ("waiver_rules",), looser)
    for index, waiver in enumerate(new.waivers):
        if waiver not in old.waivers:
            message = f"check {waiver.check!r}: a waiver until {waiver.expires} is new or changed."
            yield Problem(("waivers", index), message)


def _check(
    name: str, old: Policy, new: Policy, metrics: Mapping[str, Metric]
) -> Iterator[tuple[str, str]]:
    before, after = old.checks[name], new.checks[name]
    yield from changes(before, after, *(k for k in Check.model_fields if k not in _MAY_TIGHTEN))
    for key in _EXCUSES:
        if getattr(after, key) and not getattr(before, key):
            yield key, f"`{key}` is added."
    if after.waivable and not before.waivable:
        yield from changes(before, after, "waivable")
    if unmapped := [each for each in before.maps_to or () if each not in (after.maps_to or ())]:
        yield "maps_to", f"`maps_to` loses {', '.join(unmapped)}."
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
    yield from _groupings(before, after, metric, new)


def _groupings(
    before: Check, after: Check, metric: Metric, policy: Policy
) -> Iterator[tuple[str, str]]:
    attributes = list(policy.protected)
    if policy.is_standard:
        # It must hold for whatever attributes an heir declares.
        named = [*(after.without or ()), *(before.involving or ())]
        attributes = list(dict.fromkeys([*attributes, *named, "any attribute", "any other"]))
    kept = set(map(frozenset, groupings_of(after, metric, attributes)))
    wanted = groupings_of(before, metric, attributes)
    if lost := [" and ".join(by) or "the whole book" for by in wanted if frozenset(by) not in kept]:
        key, _ = next(changes(before, after, "by", *GROUPING_KEYS), ("by", ""))
        yield key, f"`{key}` leaves out the groupings by {'; '.join(lost)}."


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
