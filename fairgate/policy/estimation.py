"""Mistakes in declaring an attribute that is only estimated, and in checking by one."""

from collections.abc import Iterator

from fairgate.errors import suggest
from fairgate.extensions import Metric, Scope
from fairgate.labels import NOT_STATED, RARE, label_key
from fairgate.policy.attributes import ESTIMATION_KEYS, REMAINDER, Attribute
from fairgate.policy.checks import Check
from fairgate.policy.document import KeyPath, Problem
from fairgate.policy.schema import Policy

Grouping = tuple[str, ...]

_WORST_CONDITION = 20
_SUM_SLACK = 0.02


def estimation_problems(name: str, attribute: Attribute) -> Iterator[Problem]:
    for key, message in _mistakes(attribute):
        yield Problem(("protected", name, key), message)


def _mistakes(attribute: Attribute) -> Iterator[tuple[str, str]]:
    ways = [key for key in ESTIMATION_KEYS if getattr(attribute, key)]
    if not ways:
        unused = (key for key in ("area", "lookup") if getattr(attribute, key))
        for key in unused:
            yield key, f"`{key}` is for an estimated attribute. Add `probabilities`, or remove it."
        return
    clashing = [*ways[1:], "bands", "ordered", *("column", "groups") * (ways[0] == "probabilities")]
    for key in clashing + ["kind"] * (attribute.kind == "quantity"):
        if getattr(attribute, key):
            yield key, f"`{key}` does not go with `{ways[0]}`. Remove one."
    if attribute.probabilities:
        yield from _probability_mistakes(attribute.probabilities, attribute.reference)
    if attribute.confusion:
        yield from (("confusion", message) for message in _confusion_mistakes(attribute.confusion))
    if accuracy := attribute.label_accuracy:
        if len(accuracy) > 2 or not 0 < accuracy[0] <= accuracy[-1] <= 1:
            message = (
                "give the lowest and highest share of those with a group's label who truly belong "
                "to it, as in [0.55, 0.75]. That is precision: overall accuracy is far higher for "
                "a small group, and would hide a disparity."
            )
            yield "label_accuracy", message
        if not attribute.reference:
            yield "label_accuracy", "the mislabelled are taken to be of the `reference`. Name it."


def _probability_mistakes(
    columns: dict[str, str], reference: str | None
) -> Iterator[tuple[str, str]]:
    keys = set(map(label_key, columns))
    if len(keys) < len(columns) or keys & {NOT_STATED, RARE, REMAINDER}:
        message = f"list each group once, and none of {NOT_STATED}, {RARE} and {REMAINDER}."
        yield "probabilities", message
    if len(set(columns.values())) < len(columns):
        yield "probabilities", "two groups have one column. Give each its own."
    if reference and label_key(reference) not in {*keys, REMAINDER}:
        groups = [*columns, REMAINDER]
        yield "reference", f"{reference!r} has no probabilities. {suggest(reference, groups)}"


def _confusion_mistakes(confusion: dict[str, dict[str, float]]) -> Iterator[str]:
    keys = [label_key(true) for true in confusion]
    if len(set(keys) - {NOT_STATED, RARE}) < max(len(keys), 2):
        yield f"list two true groups or more, each once, and neither {NOT_STATED} nor {RARE}."
        return
    rows = []
    for true, guesses in confusion.items():
        shares = {label_key(guess): share for guess, share in guesses.items()}
        if len(shares) < len(guesses) or not shares.keys() <= set(keys):
            yield f"each guess under {true!r} must be one of the true groups, listed once."
            return
        if min(shares.values(), default=0) < 0 or abs(sum(shares.values()) - 1) > _SUM_SLACK:
            yield (
                f"the shares under {true!r} must add up to 1: of those who truly are {true!r}, "
                "the share given each label."
            )
            return
        rows.append([shares.get(key, 0) for key in keys])
    from numpy.linalg import cond  # Here, so that other policies are linted without NumPy.

    if cond(rows) > _WORST_CONDITION:
        yield (
            "the guesses say too little of the true group for this matrix to be inverted safely. "
            "Merge the groups that are confused with `groups`, or use a better proxy."
        )


def assessable(
    groupings: list[Grouping], spec: Check, metric: Metric, policy: Policy, here: KeyPath
) -> tuple[list[Grouping], dict[Grouping, str], list[Problem]]:
    """The groupings that can be measured, why each other is passed over, and those refused.

    `pairs` asks for whatever can be had, so what it implies is passed over on the record.
    """
    kept, passed_over, problems = [], {}, []
    written = [tuple(by) for by in spec.by or ()]
    for by in groupings:
        known = {name: policy.protected[name] for name in by if name in policy.protected}
        estimated = [name for name, attribute in known.items() if attribute.is_estimated]
        characteristics = {label_key(each.characteristic or name) for name, each in known.items()}
        if estimated and not metric.measure_estimated:
            why = f"{metric.name} can give no range for {estimated[0]!r}, which is only estimated."
        elif len(estimated) > 1:
            why = f"{' and '.join(estimated)} are both only estimated, and may err together."
        elif estimated and len(characteristics) < len(known):
            why = f"{' and '.join(by)} are of one characteristic."
        else:
            kept.append(by)
            continue
        if by in written:
            problems.append(Problem((*here, "by"), f"{why} Remove it from `by`."))
        elif not spec.pairs:
            remedy = f"Add `without: {estimated[0]}`, or use a metric of rates, means or claims."
            problems.append(Problem((*here, "metric"), f"{why} {remedy}"))
        else:
            passed_over[by] = why
    if passed_over and not kept:
        if metric.scope is Scope.BOOK:
            return [()], passed_over, problems
        why = next(iter(passed_over.values()))
        problems.append(Problem((*here, "metric"), f"{why} Nothing else is left to check."))
    return groupings if problems else kept, passed_over, problems
