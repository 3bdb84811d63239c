"""Reads the training data, and splits them by each row's content so that order does not matter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairgate.alternatives.incumbent import Incumbent
from fairgate.alternatives.overlap import refuse_overlap
from fairgate.alternatives.training import target_and_weight
from fairgate.arrays import Ints
from fairgate.data.book import Book, build_book
from fairgate.data.dataset import Dataset
from fairgate.data.gathering import read_data, read_whole
from fairgate.data.portfolio import Portfolio
from fairgate.data.reading import Source
from fairgate.data.request import Wanted
from fairgate.data.soundness import refuse_unsound
from fairgate.errors import DataError, FairgateError
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.policy.data import DataSpec
from fairgate.policy.loading import LoadedPolicy
from fairgate.registry import installed
from fairgate.summaries.hashing import column_content, row_hashes

_FITTED_SHARE = 0.7


@dataclass(frozen=True)
class Split:
    source: Source
    whole: Book
    fitting: Book
    """These two hold only rows that can be trained on."""
    shortlisting: Book
    held_out: Book
    """The policy's data, with every candidate's inputs."""

    @property
    def record(self) -> dict[str, object]:
        parts = {"fitted": self.fitting, "shortlisting": self.shortlisting, "refitted": self.whole}
        return self.source.record | {name: each.dataset.size for name, each in parts.items()}


def inputs_of(incumbent: Incumbent, given: Sequence[str] | None) -> list[str]:
    policy = incumbent.loaded.policy
    names = list(dict.fromkeys(given or (incumbent.model.features if incumbent.model else ())))
    if not names:
        raise FairgateError(
            f"{incumbent.loaded.document.place('score')}: the score is a column, so nothing says "
            "what to train on. List the input columns: --inputs income,debt."
        )
    results = [each.column for each in (policy.outcome, policy.score, policy.decision) if each]
    for name in names:
        if name.casefold() in {each.casefold() for each in results if each}:
            raise FairgateError(
                f"--inputs: {name!r} is the policy's outcome, score or decision. Leave it out."
            )
    return names


def read_split(incumbent: Incumbent, train: object, inputs: list[str]) -> Split:
    loaded, registry = incumbent.loaded, installed()
    wanted = [Wanted(name, "the list of inputs", spaces_as_underscores=True) for name in inputs]
    unscored = _changed(loaded, score=None, decision=None)
    # How numbers and text are written is likely the same in both files. Their layout need not be.
    spec = loaded.policy.data or DataSpec()
    for_training = _changed(unscored, data=spec.model_copy(update={"format": None, "sheet": None}))
    source = read_data(for_training, train, wanted, registry).held()
    gated = read_data(unscored, incumbent.data, wanted, registry).held()
    incumbent.require_same_data(gated.digest())
    dataset, held_out = source.dataset, gated.dataset
    weight = target_and_weight(loaded, _book(unscored, dataset))[1]
    refuse_overlap(
        read_whole(for_training, train, source, (), registry),
        read_whole(unscored, incumbent.data, gated, (), registry),
        dataset.table.columns,
    )
    content = (column_content(dataset, name) for name in sorted(dataset.table.columns))
    order = np.argsort(row_hashes(content, loaded.policy.statistics.seed))
    first, second = np.split(order, [round(_FITTED_SHARE * len(order))])
    parts = (order[weight[order] > 0], first[weight[first] > 0], second)
    whole, fitting, shortlisting = (_part(unscored, dataset, rows) for rows in parts)
    columns = held_out.table.columns | incumbent.book.dataset.table.columns
    held_out = replace(held_out, table=replace(held_out.table, columns=columns))
    book = replace(incumbent.book, dataset=held_out)
    for each in (fitting, shortlisting, book):
        _refuse_few_outcomes(loaded, each, is_price=incumbent.is_price)
    return Split(source, whole, fitting, shortlisting, book)


def _changed(loaded: LoadedPolicy, **sections: object) -> LoadedPolicy:
    return replace(loaded, policy=loaded.policy.model_copy(update=sections))


def _part(loaded: LoadedPolicy, dataset: Dataset, rows: Ints) -> Book:
    if not len(rows):
        raise DataError(f"{dataset.name}: too few rows have an outcome. Train on more rows.")
    return _book(loaded, replace(dataset.take(rows), name=f"a part of {dataset.name}"))


def _book(loaded: LoadedPolicy, dataset: Dataset) -> Book:
    book = build_book(loaded, dataset, None)
    refuse_unsound(loaded, Portfolio.of(book))
    return book


def _refuse_few_outcomes(loaded: LoadedPolicy, book: Book, *, is_price: bool) -> None:
    target, weight = target_and_weight(loaded, book)
    if (target < 0).any():
        raise DataError(f"{book.dataset.name}: some outcomes are negative. Correct them.")
    events = np.count_nonzero(target * weight)
    rarer = events if is_price else min(events, np.count_nonzero(weight) - events)
    if rarer < FEWEST_PUBLISHED_ROWS:
        raise DataError(
            f"{book.dataset.name}: under {FEWEST_PUBLISHED_ROWS} rows have "
            f"{'a claim' if is_price else 'the rarer outcome'}. Use more rows."
        )
