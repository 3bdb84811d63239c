"""Reads a policy's data, with the protected attributes joined in if they are kept apart."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from fairgate.data.dataset import Dataset
from fairgate.data.joining import join, read_lookup
from fairgate.data.reading import Source, changed_while_read, read_source
from fairgate.data.request import Wanted
from fairgate.data.wanted import policy_columns, protected_columns
from fairgate.errors import DataError
from fairgate.policy.data import DataSpec
from fairgate.policy.loading import LoadedPolicy
from fairgate.registry import Registry


def read_data(
    loaded: LoadedPolicy, data: object, model_columns: Sequence[Wanted], registry: Registry
) -> Source:
    spec, columns = loaded.policy.data or DataSpec(), list(policy_columns(loaded))
    if not spec.protected:
        return read_source(data, spec, [*columns, *model_columns], registry)
    place = loaded.document.place("data", "protected")
    key = Wanted(spec.protected.key, place, is_code=True)
    attributes = [replace(each, is_optional=True) for each in protected_columns(loaded)]
    lookup = read_lookup(loaded.folder, spec.protected, key, attributes, registry)
    kept_apart = lookup.dataset.table.columns.keys() - {key.name}
    if not kept_apart:
        raise DataError(
            f"{lookup.dataset.name}: it holds no column that `protected` names, although {place} "
            "says that it should. Check the columns' names."
        )
    # A model's inputs never come from the lookup, where a row with no match would have blanks.
    columns = [replace(each, is_optional=each.name in kept_apart) for each in columns]
    source = read_source(data, spec, [key, *columns, *model_columns], registry)
    return replace(source, dataset=join(source.dataset, lookup, key.name, "protected"))


def read_whole(
    loaded: LoadedPolicy, data: object, first: Source, codes: Iterable[str], registry: Registry
) -> Dataset:
    """Every column of data that `read_data` has read, under the header's own names."""
    spec = loaded.policy.data or DataSpec()
    found_by = [Wanted(name, "the policy") for name in first.dataset.table.columns]
    found_by += [Wanted(name, "the contract", is_code=True) for name in codes]
    source = read_source(data, spec, found_by, registry, every_column=True)
    if source.dataset.size != first.dataset.size or (
        isinstance(data, Path) and source.sha256 != first.sha256
    ):
        raise changed_while_read(source.dataset.name)
    return source.dataset
