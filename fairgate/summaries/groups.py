"""Splits a segment into the groups of one grouping."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fairgate.arrays import Bools, Floats, Ints, code_type
from fairgate.data.attributes import MAX_GROUPS, Protected, too_many_groups
from fairgate.data.book import Book
from fairgate.data.portfolio import Portfolio
from fairgate.data.segments import Segment
from fairgate.errors import DataError
from fairgate.labels import FEWEST_PUBLISHED_ROWS, NOT_STATED, RARE

Cell = tuple[int, ...]
"""A code for each attribute of a grouping."""


@dataclass(frozen=True)
class Groups:
    """Who is in a grouping. The whole book is one group with no labels."""

    by: tuple[str, ...]
    labels: list[tuple[str, ...]]
    rows: Ints
    weight: Floats
    reference: int | None = None
    missing_reference: tuple[str, ...] | None = None
    """The reference that the policy names, if it has too few rows here to be a group."""
    is_one_way: bool = False
    """The metric chose the reference, and has itself allowed for harm to it."""

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def may_be_reference(self) -> Bools:
        if self.is_one_way:
            return np.asarray(np.arange(len(self)) == self.reference)
        return np.array([NOT_STATED not in labels for labels in self.labels], dtype=bool)

    def share(self, chosen: Bools) -> float:
        """The part of the rows, or of their weight if that is more, in the chosen groups."""
        return max(float(size[chosen].sum() / size.sum()) for size in (self.rows, self.weight))


@dataclass(frozen=True)
class Coding:
    """Gives each row of any book its position among the groups, or -1 if it is left out."""

    by: tuple[str, ...]
    segment: Segment
    steps: list[Ints]
    """For each attribute, from the cell so far and a row's code to the next cell."""

    def __call__(self, book: Book) -> Ints:
        codes = _start(book, self.segment)
        for name, step in zip(self.by, self.steps, strict=True):
            codes = step.take(_slots(codes, book.attributes[name]))
        return codes


def form_groups(
    portfolio: Portfolio, by: tuple[str, ...], segment: Segment
) -> tuple[Groups, Coding]:
    attributes = [portfolio.outline.attributes[name] for name in by]
    for attribute in attributes:
        if attribute.codes is None:
            raise DataError(
                f"{attribute.place}: {attribute.name!r} is a quantity, and this check compares "
                "groups. Give it `bands`, such as [25, 60], or `kind: label` if the numbers are "
                "codes."
            )
    sizes = portfolio.books.reduce(partial(_cell_sizes, by=by, segment=segment), _merged)
    cells = sorted(sizes)
    if len(cells) > MAX_GROUPS:
        raise too_many_groups(attributes[-1].place, " by ".join(by), len(cells))
    labels = [
        tuple(a.groups[code] for a, code in zip(attributes, cell, strict=True)) for cell in cells
    ]
    rows, weight = np.reshape([sizes[cell] for cell in cells], (-1, 2)).T
    is_rare = (rows < FEWEST_PUBLISHED_ROWS) | np.array([RARE in names for names in labels], bool)
    pooled = np.arange(len(cells))
    if by and is_rare.any():
        pooled = np.where(is_rare, np.count_nonzero(~is_rare), np.cumsum(~is_rare) - 1)
        labels = [names for names, rare in zip(labels, is_rare, strict=True) if not rare]
        labels.append((RARE,) * len(by))
        rows, weight = np.bincount(pooled, rows), np.bincount(pooled, weight)
    groups = with_reference(Groups(by, labels, rows.astype(np.intp), weight), portfolio.outline)
    return groups, Coding(by, segment, _steps(cells, pooled, attributes))


def with_reference(groups: Groups, book: Book) -> Groups:
    """The reference is the combination of the attributes' own, if all have one."""
    attributes = [book.attributes[name] for name in groups.by]
    named = tuple(a.groups[a.reference] for a in attributes if a.reference is not None)
    if not attributes or len(named) < len(attributes):
        return groups
    if named in groups.labels:
        return replace(groups, reference=groups.labels.index(named))
    return replace(groups, missing_reference=named)


def _cell_sizes(book: Book, by: tuple[str, ...], segment: Segment) -> dict[Cell, Floats]:
    """The rows and the weight of each combination of codes that occurs."""
    codes = _start(book, segment)
    cells: list[Cell] = [()]
    rows = np.array([np.count_nonzero(codes == 0)])
    weights = book.roles.get("weight")
    for attribute in map(book.attributes.__getitem__, by):
        slots, width = _slots(codes, attribute), len(attribute.groups) + 1
        counts = np.bincount(slots, minlength=(len(cells) + 1) * width).reshape(-1, width)
        counts[0] = counts[:, 0] = 0
        old, new = np.nonzero(counts)
        if len(old) > MAX_GROUPS:
            raise too_many_groups(attribute.place, " by ".join(by), len(old))
        cells = [(*cells[cell - 1], code - 1) for cell, code in zip(old, new.tolist(), strict=True)]
        rows = counts[old, new]
        if weights is not None or attribute.name != by[-1]:
            recoded = np.full(counts.shape, -1, code_type(len(old)))
            recoded[old, new] = np.arange(len(old))
            codes = recoded.take(slots)
    weight = rows
    if weights is not None:
        weight = np.bincount(codes.astype(np.intp) + 1, weights, len(cells) + 1)[1:]
    return dict(zip(cells, np.column_stack([rows, weight]).astype(np.float64), strict=True))


def _merged(first: dict[Cell, Floats], second: dict[Cell, Floats]) -> dict[Cell, Floats]:
    return first | {cell: first.get(cell, 0) + sizes for cell, sizes in second.items()}


def _steps(cells: list[Cell], groups: Ints, attributes: list[Protected]) -> list[Ints]:
    steps: list[Ints] = []
    reached, codes = np.zeros(len(cells), np.intp), np.reshape(cells, (len(cells), len(attributes)))
    for attribute, own in zip(attributes, codes.T.astype(np.intp), strict=True):
        shape = reached.max(initial=0) + 2, len(attribute.groups) + 1
        slots = np.ravel_multi_index((reached + 1, own + 1), shape)
        reached = (
            groups if attribute is attributes[-1] else np.unique(slots, return_inverse=True)[1]
        )
        steps.append(np.full(shape, -1, code_type(len(cells))))
        steps[-1].flat[slots] = reached
    return steps


def _start(book: Book, segment: Segment) -> Ints:
    """The segment is cell 0."""
    rows = segment.rows(book)
    return np.zeros(book.dataset.size, np.int8) if rows is None else rows.astype(np.int8) - 1


def _slots(codes: Ints, attribute: Protected) -> Ints:
    """Places in a table of cells by codes. Slot 0 of each axis takes the rows left out."""
    assert attribute.codes is not None
    width = len(attribute.groups) + 1
    slots = np.multiply(codes, width, dtype=np.intp)
    slots += attribute.codes
    slots += width + 1
    return slots
