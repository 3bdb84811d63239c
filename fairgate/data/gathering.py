"""Reads a policy's data, with the protected attributes joined in if they are kept apart."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import floor
from pathlib import Path

from fairgate.data.dataset import Dataset
from fairgate.data.joining import Joined, join
from fairgate.data.reading import Source, open_source
from fairgate.data.request import Wanted
from fairgate.data.wanted import attribute_columns, policy_columns, protected_columns
from fairgate.errors import DataError, changed_while_read
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.policy.data import DataSpec, LookupSpec
from fairgate.policy.loading import LoadedPolicy
from fairgate.registry import Registry


@dataclass(frozen=True)
class _Lookup:
    recorded_as: str
    spec: LookupSpec
    key: Wanted
    source: Source
    numbers: list[str]


def read_data(
    loaded: LoadedPolicy, data: object, model_columns: Sequence[Wanted], registry: Registry
) -> Source:
    lookups = list(_lookups(loaded, registry))
    kept_apart = {
        name for each in lookups for name in each.source.stream.types if name != each.key.name
    }
    # A model's inputs never come from a lookup, where a row with no match would have blanks.
    columns = [
        replace(each, is_optional=each.name in kept_apart)
        for each in (*(lookup.key for lookup in lookups), *policy_columns(loaded))
    ]
    source = open_source(
        data, loaded.policy.data or DataSpec(), [*columns, *model_columns], registry
    )
    for lookup in lookups:
        source = _with_lookup(loaded, source, lookup)
    return source


def _lookups(loaded: LoadedPolicy, registry: Registry) -> Iterator[_Lookup]:
    """The first may hold the keys of the others."""
    policy, place = loaded.policy, loaded.document.place

    def opened(recorded_as: str, spec: LookupSpec, key: Wanted, wanted: list[Wanted]) -> _Lookup:
        source = open_source(loaded.folder / spec.path, spec, [key, *wanted], registry)
        if source.is_small:
            source = source.held()
        numbers = [each.name for each in wanted if each.is_number]
        return _Lookup(
            recorded_as, spec, key, source, [n for n in numbers if n in source.stream.types]
        )

    if spec := policy.data and policy.data.protected:
        key = Wanted(spec.key, place("data", "protected"), is_code=True)
        attributes = [replace(each, is_optional=True) for each in protected_columns(loaded)]
        lookup = opened("protected", spec, key, attributes)
        if lookup.source.stream.types.keys() == {key.name}:
            raise DataError(
                f"{lookup.source.name}: it holds no column that `protected` names, although "
                f"{key.asked_by} says that it should. Check the columns' names."
            )
        yield lookup
    for name, attribute in policy.protected.items():
        if spec := attribute.lookup:
            key, *wanted = attribute_columns(loaded, name)
            wanted = [replace(each, is_optional=each.name == attribute.area) for each in wanted]
            yield opened(f"lookup of {name}", spec, key, wanted)


def _with_lookup(loaded: LoadedPolicy, source: Source, lookup: _Lookup) -> Source:
    key = lookup.key.name
    joined = join(source, lookup.source, key, lookup.numbers)
    _refuse_poor_match(loaded, source, lookup, joined)
    counts = {"key": key, "columns": joined.columns, "unmatched": joined.unmatched.count}
    reading = source.stream.reading | {lookup.recorded_as: lookup.source.record | counts}
    return replace(joined.source, stream=replace(joined.source.stream, reading=reading))


def _refuse_poor_match(
    loaded: LoadedPolicy, source: Source, lookup: _Lookup, joined: Joined
) -> None:
    """A blank is something that the file states. A row with no match may be a join gone wrong."""
    rows, unmatched, least = source.stream.rows, joined.unmatched, lookup.spec.min_matched
    share, place = (rows - unmatched.count) / rows, lookup.key.asked_by
    brought = set(joined.columns) - source.stream.types.keys()
    excluding = [
        name
        for name, each in loaded.policy.protected.items()
        if each.missing == "exclude"
        and brought & {*(each.probabilities or {name: loaded.policy.column_of(name)}).values()}
    ]
    if least and share < least:
        remedy = f"the `min_matched` at {place} is {least:g}. Check the keys in both files."
    elif excluding and not least and unmatched.count >= FEWEST_PUBLISHED_ROWS:
        remedy = (
            f"`missing: exclude` would hide the rest from checks by {excluding[0]}. Check the keys "
            "in both files. If the file is meant to cover only some rows, add `min_matched` at "
            f"{place}, with the least share that you expect, as a fraction."
        )
    else:
        return
    matches = f"{floor(share * 1000) / 10:g}% of the rows match, and {remedy}"
    unmatched.refuse(source.name, lookup.key.name, f"has no match in {lookup.source.name}", matches)


def read_whole(
    loaded: LoadedPolicy, data: object, first: Source, codes: Iterable[str], registry: Registry
) -> Dataset:
    """Every column of data that `read_data` has read, under the header's own names."""
    spec = loaded.policy.data or DataSpec()
    found_by = [Wanted(name, "the policy") for name in first.stream.types]
    found_by += [Wanted(name, "the contract", is_code=True) for name in codes]
    source = open_source(data, spec, found_by, registry, every_column=True)
    whole = source.dataset
    if whole.size != first.stream.rows or (
        isinstance(data, Path) and source.digest() != first.digest()
    ):
        raise changed_while_read(source.name)
    return whole
