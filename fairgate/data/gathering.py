"""Reads a policy's data, with the protected attributes joined in if they are kept apart."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from fairgate.data.dataset import Dataset
from fairgate.data.joining import join, read_lookup
from fairgate.data.reading import Source, open_source
from fairgate.data.request import Wanted
from fairgate.data.stream import Stream
from fairgate.data.wanted import attribute_columns, policy_columns, protected_columns
from fairgate.errors import DataError, changed_while_read
from fairgate.policy.data import DataSpec
from fairgate.policy.loading import LoadedPolicy
from fairgate.registry import Registry


def read_data(
    loaded: LoadedPolicy, data: object, model_columns: Sequence[Wanted], registry: Registry
) -> Source:
    lookups = list(_lookups(loaded, registry))
    keys = [key for _, key, _ in lookups]
    kept_apart = {
        name for _, key, each in lookups for name in each.dataset.table.columns if name != key.name
    }
    # A model's inputs never come from a lookup, where a row with no match would have blanks.
    columns = [
        replace(each, is_optional=each.name in kept_apart)
        for each in (*keys, *policy_columns(loaded))
    ]
    source = open_source(
        data, loaded.policy.data or DataSpec(), [*columns, *model_columns], registry
    )
    for recorded_as, key, lookup in lookups:
        joined = join(source.dataset, lookup, key.name, recorded_as)
        source = replace(source, stream=Stream.of(joined.table))
    return source


def _lookups(loaded: LoadedPolicy, registry: Registry) -> Iterator[tuple[str, Wanted, Source]]:
    """Each with its name in the evidence and its key. The first may hold the keys of the others."""
    policy, place = loaded.policy, loaded.document.place
    if spec := policy.data and policy.data.protected:
        key = Wanted(spec.key, place("data", "protected"), is_code=True)
        attributes = [replace(each, is_optional=True) for each in protected_columns(loaded)]
        lookup = read_lookup(loaded.folder, spec, key, attributes, registry)
        if lookup.dataset.table.columns.keys() == {key.name}:
            raise DataError(
                f"{lookup.dataset.name}: it holds no column that `protected` names, although "
                f"{key.asked_by} says that it should. Check the columns' names."
            )
        yield "protected", key, lookup
    for name, attribute in policy.protected.items():
        if spec := attribute.lookup:
            key, *wanted = attribute_columns(loaded, name)
            wanted = [replace(each, is_optional=each.name == attribute.area) for each in wanted]
            yield f"lookup of {name}", key, read_lookup(loaded.folder, spec, key, wanted, registry)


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
