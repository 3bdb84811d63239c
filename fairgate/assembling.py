"""Reads and scores a source into a portfolio: whole if it is small, and otherwise in parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa

from fairgate.data.book import Book, build_book
from fairgate.data.dataset import Dataset
from fairgate.data.portfolio import Portfolio
from fairgate.data.reading import Source
from fairgate.data.request import Table
from fairgate.data.soundness import refuse_unsound
from fairgate.data.surveys import Estimation
from fairgate.data.wanted import check_columns
from fairgate.models.loading import LoadedModel
from fairgate.models.scorer import Scorer
from fairgate.models.scoring import Scoring, score_rows
from fairgate.models.surveying import surveyed
from fairgate.models.turns import Meter
from fairgate.parts.local import LocalParts
from fairgate.parts.parts import Parts
from fairgate.policy.loading import LoadedPolicy
from fairgate.policy.schema import Policy
from fairgate.progress import step
from fairgate.registry import Registry
from fairgate.surveying import survey_book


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
    census, estimations = survey_book(loaded, source, model)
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
