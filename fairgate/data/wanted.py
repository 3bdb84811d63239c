"""Which columns a policy needs."""

from collections.abc import Iterator

from fairgate.data.request import Wanted
from fairgate.policy.loading import LoadedPolicy


def policy_columns(loaded: LoadedPolicy) -> Iterator[Wanted]:
    policy, place = loaded.policy, loaded.document.place
    if policy.score and policy.score.column:
        yield Wanted(policy.score.column, place("score", "column"), is_number=True)
    if policy.decision and policy.decision.column:
        yield Wanted(policy.decision.column, place("decision", "column"))
    if outcome := policy.outcome:
        yield Wanted(outcome.column, place("outcome", "column"), is_number=not outcome.favourable)
    for key, column in (("weight", policy.weight), ("exposure", policy.exposure)):
        if column:
            yield Wanted(column, place(key), is_number=True)
    yield from protected_columns(loaded)
    for check in loaded.checks:
        for column in check.spec.where or ():
            yield Wanted(column, place("checks", check.id, "where", column))
        for column in check.options.columns():
            yield Wanted(column, place("checks", check.id))


def protected_columns(loaded: LoadedPolicy) -> Iterator[Wanted]:
    policy, place = loaded.policy, loaded.document.place
    for name, attribute in policy.protected.items():
        is_number = bool(attribute.bands) or attribute.kind == "quantity"
        yield Wanted(policy.column_of(name), place("protected", name, "column"), is_number)
