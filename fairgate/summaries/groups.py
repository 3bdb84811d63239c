"""Splits the book, or a segment of it, into the groups of one grouping."""

from dataclasses import dataclass, replace

import numpy as np

from fairgate.arrays import Bools, Floats, Ints, code_type
from fairgate.data.attributes import MAX_GROUPS, Protected, too_many_groups
from fairgate.data.book import Book
from fairgate.errors import DataError
from fairgate.labels import FEWEST_PUBLISHED_ROWS, NOT_STATED, RARE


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


def form_groups(book: Book, by: tuple[str, ...], segment: Bools | None) -> tuple[Groups, Ints]:
    """The groups, and each row's position among them, which is -1 for a row left out."""
    attributes = [book.attributes[name] for name in by]
    codes: Ints = np.zeros(book.dataset.size, np.int8)
    cells: list[tuple[int, ...]] = [()]
    if segment is not None:
        codes[~segment] = -1
    rows = np.array([np.count_nonzero(codes == 0)])
    for attribute in attributes:
        codes, cells, rows = _split(codes, cells, attribute)
        if len(cells) > MAX_GROUPS:
            raise too_many_groups(attribute.place, " by ".join(by), len(cells))
    labels = [
        tuple(a.groups[code] for a, code in zip(attributes, cell, strict=True)) for cell in cells
    ]
    is_rare = (rows < FEWEST_PUBLISHED_ROWS) | np.array([RARE in names for names in labels], bool)
    if by and is_rare.any():
        pooled = np.where(is_rare, np.count_nonzero(~is_rare), np.cumsum(~is_rare) - 1)
        codes = np.append(pooled, -1).astype(codes.dtype)[codes]
        labels = [names for names, rare in zip(labels, is_rare, strict=True) if not rare]
        labels.append((RARE,) * len(by))
        rows = np.append(rows[~is_rare], rows[is_rare].sum())
    weight = rows.astype(np.float64)
    if "weight" in book.roles:
        weight[:] = np.bincount(codes.astype(np.intp) + 1, book.roles["weight"])[1:]
    return with_reference(Groups(by, labels, rows, weight), book), codes


def with_reference(groups: Groups, book: Book) -> Groups:
    """The reference is the combination of the attributes' own, if all have one."""
    attributes = [book.attributes[name] for name in groups.by]
    named = tuple(a.groups[a.reference] for a in attributes if a.reference is not None)
    if not attributes or len(named) < len(attributes):
        return groups
    if named in groups.labels:
        return replace(groups, reference=groups.labels.index(named))
    return replace(groups, missing_reference=named)


def _split(
    codes: Ints, cells: list[tuple[int, ...]], attribute: Protected
) -> tuple[Ints, list[tuple[int, ...]], Ints]:
    """Divide each cell by one more attribute, keeping the combinations that occur."""
    if attribute.codes is None:
        raise DataError(
            f"{attribute.place}: {attribute.name!r} is a quantity, and this check compares groups. "
            "Give it `bands`, such as [25, 60], or `kind: label` if the numbers are codes."
        )
    # Slot 0 of each axis takes the rows that are left out.
    width = len(attribute.groups) + 1
    joint = codes.astype(np.intp)
    joint *= width
    joint += attribute.codes
    joint += width + 1
    counts = np.bincount(joint, minlength=(len(cells) + 1) * width).reshape(-1, width)
    counts[0] = counts[:, 0] = 0
    old, new = np.nonzero(counts)
    recoded = np.full(counts.shape, -1, code_type(len(old)))
    recoded[old, new] = np.arange(len(old))
    split = [(*cells[cell - 1], code - 1) for cell, code in zip(old, new.tolist(), strict=True)]
    return recoded.ravel()[joint], split, counts[old, new]
