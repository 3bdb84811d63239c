"""A causal graph, written as each column's direct causes. Lint imports this, so it is light."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from fairgate.models.features import spelling

Causes = Mapping[str, Sequence[str]]


def columns_of(causes: Causes) -> list[str]:
    return list(dict.fromkeys(name for child in causes for name in (child, *causes[child])))


def in_causal_order(causes: Causes) -> list[str]:
    """The columns that have causes, each after its own. Raises ValueError for a cycle."""
    spelt: dict[str, str] = {}
    for name in columns_of(causes):
        if (first := spelt.setdefault(spelling(name), name)) != name:
            raise ValueError(f"{first!r} and {name!r} are one column. Spell it one way.")
    try:
        return [name for name in TopologicalSorter(causes).static_order() if name in causes]
    except CycleError as error:
        cycle = " -> ".join(error.args[1])
        raise ValueError(f"the causes form a cycle, {cycle}. Remove one of its links.") from None


def descendants(causes: Causes, changed: Iterable[str]) -> list[str]:
    """The columns that a change reaches, in causal order."""
    reached, found = set(map(spelling, changed)), []
    for name in in_causal_order(causes):
        if spelling(name) not in reached and not reached.isdisjoint(map(spelling, causes[name])):
            reached.add(spelling(name))
            found.append(name)
    return found
