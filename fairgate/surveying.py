"""Learns what the parts of a large book must know of the whole, so that all are read alike."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import add
from typing import Any

import pyarrow as pa

from fairgate.data.census import Census, census_of_amounts
from fairgate.data.dataset import Dataset
from fairgate.data.reading import Source
from fairgate.data.request import Table, Wanted
from fairgate.data.surveys import Estimation, Survey
from fairgate.data.wanted import policy_columns
from fairgate.models.loading import LoadedModel
from fairgate.models.surveying import plain_inputs, plain_integers
from fairgate.policy.loading import LoadedPolicy


def survey_book(
    loaded: LoadedPolicy, source: Source, model: LoadedModel | None
) -> tuple[dict[str, Census], dict[str, Estimation]]:
    """Counting is slow, so amounts, and integers that nothing reads as labels, go uncounted."""
    stream, types = source.stream, source.stream.types
    integers = plain_integers(model, types) if model else {}
    inputs = [each for each in model.model.columns() if each.name not in integers] if model else []
    own = list(policy_columns(loaded))
    wanted = [each for each in own if each.is_label or not pa.types.is_integer(types[each.name])]
    counted = list(dict.fromkeys(_to_count([*wanted, *inputs], types)))
    labels = {each.name for each in own} | {each.name for each in inputs if each.is_label}
    plain = plain_inputs(model) if model else {}
    amounts = census_of_amounts(stream, [name for name in counted if name not in labels], plain)
    counted = [name for name in counted if name not in amounts]
    uncounted = [name for name, is_typed in integers.items() if is_typed and name not in counted]
    census, estimations = _take_census(loaded, source, [*counted, *uncounted], set(uncounted))
    return census | amounts, estimations


def _to_count(wanted: Iterable[Wanted], types: Mapping[str, pa.DataType]) -> Iterator[str]:
    """The columns that a part could not tell how to read by itself."""
    for each in wanted:
        is_plain = each.is_number or each.is_code or pa.types.is_floating(types[each.name])
        if each.is_label or not is_plain:
            yield each.name


def _take_census(
    loaded: LoadedPolicy, source: Source, columns: Sequence[str], uncounted: set[str]
) -> tuple[dict[str, Census], dict[str, Estimation]]:
    """One pass, which counts those columns and surveys the estimated attributes."""
    name = source.name
    estimated = {key: each for key, each in loaded.policy.protected.items() if each.is_estimated}
    keys = [column for each in estimated.values() for column in Survey.columns(each)]

    def count(table: Table) -> tuple[list[Census], list[Survey]]:
        part = Dataset(name, table, census={})
        censuses = [
            Census.uncounted(part.arrow(each)) if each in uncounted else part.own_census(each)
            for each in columns
        ]
        return censuses, [Survey.of(e, part) for e in estimated.values()]

    def merge(first: tuple[Any, Any], second: tuple[Any, Any]) -> tuple[list[Census], list[Survey]]:
        return list(map(add, first[0], second[0])), list(map(add, first[1], second[1]))

    if not (needed := list(dict.fromkeys([*columns, *keys]))):
        return {}, {}
    censuses, surveys = source.stream.parts(needed).reduce(count, merge)
    settled = (
        each.settled(name, spec) for each, spec in zip(surveys, estimated.values(), strict=True)
    )
    return dict(zip(columns, censuses, strict=True)), dict(zip(estimated, settled, strict=True))
