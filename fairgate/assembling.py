"""Reads and scores a source into a portfolio: whole if it is small, and otherwise in parts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from threading import RLock
from typing import Any

import pyarrow as pa

from fairgate.data.book import Book, build_book
from fairgate.data.census import Census
from fairgate.data.dataset import Dataset
from fairgate.data.portfolio import Portfolio
from fairgate.data.reading import Source
from fairgate.data.request import Table, Wanted
from fairgate.data.soundness import refuse_unsound
from fairgate.data.wanted import check_columns, policy_columns
from fairgate.models.loading import LoadedModel
from fairgate.models.scorer import Scorer
from fairgate.models.scoring import Scoring, score_rows
from fairgate.parts import sizes
from fairgate.policy.loading import LoadedPolicy
from fairgate.policy.schema import Policy
from fairgate.progress import step
from fairgate.registry import Registry

# Model libraries use every core themselves, and not all of them bear two calls at once.
_SCORING = RLock()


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
    stream, policy = source.stream, scored_under or loaded.policy
    builder = _Builder(loaded, model, policy, registry)
    is_small = stream.rows <= sizes.whole_rows(len(stream.types)) and not stream.is_remote
    is_estimated = any(each.is_estimated for each in loaded.policy.protected.values())
    if is_held or is_small or is_estimated or (model and not model.model.is_row_wise):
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

    def scored(self, dataset: Dataset) -> tuple[Book, Scoring | None]:
        if not self.model:
            return build_book(self.loaded, dataset, None), None
        with _SCORING:
            step("scoring")
            scores = score_rows(self.model, dataset, self.policy, self.registry)
        return build_book(self.loaded, dataset, scores.values), Scoring.of(scores, dataset)


def _in_parts(source: Source, builder: _Builder) -> tuple[Portfolio, Scoring | None]:
    loaded, stream, model = builder.loaded, source.stream, builder.model
    wanted = [*policy_columns(loaded), *(model.model.columns() if model else ())]
    census = _take_census(source, list(dict.fromkeys(_to_count(wanted, stream.types))))
    datasets = stream.parts(list(stream.types)).map(partial(Dataset, source.name, census=census))
    further = [each.name for each in check_columns(loaded)]

    def stored(dataset: Dataset) -> tuple[Book, Scoring | None]:
        book, scoring = builder.scored(dataset)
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
            partial(build_book, replace(loaded, policy=unscored), model_scores=None)
        ),
        outline=replace(outline, dataset=Dataset(source.name, table, census=census)),
        rebuild=lambda dataset: builder.scored(dataset)[0],
    )
    return portfolio, scoring


def _to_count(wanted: Iterable[Wanted], types: Mapping[str, pa.DataType]) -> Iterator[str]:
    """The columns that a part could not tell how to read by itself."""
    for each in wanted:
        is_plain = each.is_number or each.is_code or pa.types.is_floating(types[each.name])
        if each.is_label or not is_plain:
            yield each.name


def _take_census(source: Source, columns: Sequence[str]) -> dict[str, Census]:
    name = source.name

    def count(table: Table) -> dict[str, Census]:
        return {column: Dataset(name, table).own_census(column) for column in columns}

    def merge(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Census]:
        return {column: first[column] + second[column] for column in columns}

    return source.stream.parts(columns).reduce(count, merge) if columns else {}
