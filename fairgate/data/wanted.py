"""Which columns a policy needs."""

from collections.abc import Iterator

from fairgate.data.request import Wanted
from fairgate.policy.loading import LoadedPolicy


def policy_columns(loaded: LoadedPolicy) -> Iterator[Wanted]:
    policy, place = loaded.policy, loaded.document.place
    if policy.score and policy.score.column:
        yield Wanted(policy.score.column, place("score", "column"), is_number=True)
    if policy.decision and policy.decision.column:
        yield Wanted(policy.decision.column, place("decision", "column"), is_label=True)
    if outcome := policy.outcome:
        is_amount, asked_by = not outcome.favourable, place("outcome", "column")
        yield Wanted(outcome.column, asked_by, is_number=is_amount, is_label=not is_amount)
    for key, column in (("weight", policy.weight), ("exposure", policy.exposure)):
        if column:
            yield Wanted(column, place(key), is_number=True)
    yield from protected_columns(loaded)
    yield from check_columns(loaded)


def check_columns(loaded: LoadedPolicy) -> Iterator[Wanted]:
    place = loaded.document.place
    for check in loaded.checks:
        for column in check.spec.where or ():
            yield Wanted(column, place("checks", check.id, "where", column), is_label=True)
        is_label = check.options.reads_numbers_as_labels()
        for column in check.options.columns():
            yield Wanted(column, place("checks", check.id), is_label=is_label)


def protected_columns(loaded: LoadedPolicy) -> Iterator[Wanted]:
    for name in loaded.policy.protected:
        yield from attribute_columns(loaded, name)


def attribute_columns(loaded: LoadedPolicy, name: str) -> Iterator[Wanted]:
    """The key of its lookup comes first, if it has one."""
    attribute, place = loaded.policy.protected[name], loaded.document.place
    if attribute.lookup:
        yield Wanted(attribute.lookup.key, place("protected", name, "lookup"), is_code=True)
    if attribute.area:
        yield Wanted(attribute.area, place("protected", name, "area"), is_code=True)
    if attribute.probabilities:
        for group, column in attribute.probabilities.items():
            yield Wanted(column, place("protected", name, "probabilities", group), is_number=True)
    else:
        is_number = bool(attribute.bands) or attribute.kind == "quantity"
        column, asked_by = loaded.policy.column_of(name), place("protected", name, "column")
        yield Wanted(column, asked_by, is_number, is_label=not is_number)
