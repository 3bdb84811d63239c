"""Reads and scores a source into a portfolio: whole if it is small, and otherwise in parts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import add
from typing import Any

import pyarrow as pa

from fairgate.data.book import Book, build_book
from fairgate.data.census import Census, census_of_amounts
from fairgate.data.dataset import Dataset
from fairgate.data.portfolio import Portfolio
from fairgate.data.reading import Source
from fairgate.data.request import Table, Wanted
from fairgate.data.soundness import refuse_unsound
from fairgate.data.surveys import Estimation, Survey
from fairgate.data.wanted import check_columns, policy_columns
from fairgate.models.loading import LoadedModel
from fairgate.models.scorer import Scorer
from fairgate.models.scoring import Scoring, score_rows
from fairgate.models.surveying import plain_inputs, plain_integers, surveyed
from fairgate.models.turns import Meter
from fairgate.parts.local import LocalParts
from fairgate.parts.parts import Parts
from fairgate.policy.loading import LoadedPolicy
from fairgate.policy.schema import Policy
from fairgate.progress import step
from fairgate.registry import Registry


def assemble(
    loaded: LoadedPolicy,
    source: Source,
    model: LoadedModel | None,
    registry: Registry,
    *,
    is_held: bool = False,
    scored_under: Policy | None = None,
) -> Portfolio:
    """`is_held` asks for one book, however large. `scored_under` has roles that `loaded` lacks."""
    policy = scored_under or loaded.policy
    is_whole = is_held or source.is_small or bool(model and not model.model.is_row_wise)
    model = model and surveyed(model, policy, partial(_datasets, source, is_whole))
    builder = _Builder(loaded, model, policy, registry)
    if is_whole:
        book, scoring = builder.scored(source.dataset)
        portfolio = Portfolio.of(book)
    else:
        portfolio, scoring = _in_parts(source, builder)
    if model and scoring:
        facts = scoring.settled(model, source.name, policy)
        scorer = Scorer(model, policy, registry, facts)
        portfolio = portfolio.knowing(features=tuple(model.model.features), scorer=scorer)
    refuse_unsound(loaded, portfolio)
    return portfolio


@dataclass(frozen=True)
class _Builder:
    loaded: LoadedPolicy
    model: LoadedModel | None
    policy: Policy
    """That the model scores under."""
    registry: Registry
    estimations: Mapping[str, Estimation] | None = None

    def scored(self, dataset: Dataset) -> tuple[Book, Scoring | None]:
        if not self.model:
            return build_book(self.loaded, dataset, None, self.estimations), None
        if not (dataset.is_derived or dataset.census is not None):
            step("scoring")
        scores = score_rows(self.model, dataset, self.policy, self.registry)
        book = build_book(self.loaded, dataset, scores.values, self.estimations)
        return book, Scoring.of(scores, dataset)


def _in_parts(source: Source, builder: _Builder) -> tuple[Portfolio, Scoring | None]:
    loaded, stream, model = builder.loaded, source.stream, builder.model
    integers = plain_integers(model, stream.types) if model else {}
    inputs = [each for each in model.model.columns() if each.name not in integers] if model else []
    wanted = [*policy_columns(loaded), *inputs]
    counted = list(dict.fromkeys(_to_count(wanted, stream.types)))
    labels = {each.name for each in inputs if each.is_label}
    labels |= {each.name for each in policy_columns(loaded)}
    plain = plain_inputs(model) if model else {}
    amounts = census_of_amounts(stream, [name for name in counted if name not in labels], plain)
    counted = [name for name in counted if name not in amounts]
    uncounted = [name for name, is_typed in integers.items() if is_typed and name not in counted]
    census, estimations = _take_census(loaded, source, [*counted, *uncounted], set(uncounted))
    census |= amounts
    builder = replace(builder, estimations=estimations)
    datasets = stream.parts(list(stream.types)).map(partial(Dataset, source.name, census=census))
    further = [each.name for each in check_columns(loaded)]
    meter = Meter(stream.rows) if model else None

    def stored(dataset: Dataset) -> tuple[Book, Scoring | None]:
        book, scoring = builder.scored(dataset)
        if meter:
            meter.add(dataset.size)
        return replace(book, dataset=dataset.compacted(further)), scoring

    def restored(part: tuple[Book, Scoring | None]) -> Book:
        return replace(part[0], dataset=part[0].dataset.as_part(census))

    kept = datasets.map(stored).keep()
    outline, scoring = kept.reduce(
        lambda part: (part[0].without_rows(), part[1]),
        lambda first, second: (first[0], first[1] and second[1] and first[1] + second[1]),
    )
    empty = {name: pa.chunked_array([], kind) for name, kind in stream.types.items()}
    table = Table(empty, stream.reading, untyped=outline.dataset.table.untyped)
    unscored = loaded.policy.model_copy(update={"score": None, "decision": None})
    portfolio = Portfolio(
        size=stream.rows,
        books=kept.map(restored),
        with_inputs=datasets.map(
            partial(
                build_book,
                replace(loaded, policy=unscored),
                model_scores=None,
                estimations=estimations,
            )
        ),
        outline=replace(outline, dataset=Dataset(source.name, table, census=census)),
        rebuild=lambda dataset: builder.scored(dataset)[0],
    )
    return portfolio, scoring


def _datasets(source: Source, is_whole: bool, columns: Sequence[str]) -> Parts[Dataset]:
    if is_whole:
        return LocalParts.of(lambda: [source.dataset])
    return source.stream.parts(columns).map(partial(Dataset, source.name, census={}))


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
            Census.of_integers(part.arrow(each)) if each in uncounted else part.own_census(each)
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
