"""Refuses what no single row shows to be wrong."""

import numpy as np

from fairgate.arrays import Array
from fairgate.data.basis import refuse_wrong_basis
from fairgate.data.book import Book
from fairgate.data.columns import Labels
from fairgate.data.direction import refuse_backward_score
from fairgate.data.portfolio import Portfolio
from fairgate.data.segments import Segment
from fairgate.errors import DataError
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.policy.loading import LoadedPolicy


def refuse_unsound(loaded: LoadedPolicy, portfolio: Portfolio) -> None:
    policy = loaded.policy
    for role, column in (("weight", policy.weight), ("exposure", policy.exposure)):
        if column and (zeros := portfolio.left_out[0].get(f"zero {role}")):
            if zeros == portfolio.size:
                message = f"column {column!r} is zero in every row. Correct it."
                raise DataError(f"{portfolio.name}: {message}")
            _refuse_vanishing_groups(portfolio, role, column)
    _refuse_empty_references(loaded, portfolio)
    refuse_wrong_basis(loaded, portfolio.books)
    refuse_backward_score(loaded, portfolio.books)


def _refuse_vanishing_groups(portfolio: Portfolio, role: str, column: str) -> None:
    attributes = [each for each in portfolio.outline.attributes.values() if each.codes is not None]
    names = [each.name for each in attributes]

    def sizes(book: Book) -> list[Array]:
        counted, own = book.roles[role] > 0, map(book.attributes.__getitem__, names)
        return [np.array([each.sizes(None), each.sizes(counted)]) for each in own]

    for attribute, (rows, left) in zip(attributes, portfolio.books.total(sizes), strict=True):
        for group, before, after in zip(attribute.groups, rows, left, strict=True):
            if before and not after:
                which = repr(group) if before >= FEWEST_PUBLISHED_ROWS else "of a rare label"
                raise DataError(
                    f"{portfolio.name}: column {column!r} is zero for the whole {attribute.name} "
                    f"group {which}, which would hide it from every check. Correct those rows."
                )


def _refuse_empty_references(loaded: LoadedPolicy, portfolio: Portfolio) -> None:
    for name, attribute in portfolio.outline.attributes.items():
        spec = loaded.policy.protected[name]
        if not spec.bands or attribute.reference is None:
            continue
        sizes = portfolio.headcount(Segment()).sizes[name]
        if not sizes[attribute.reference]:
            bands = Labels(sizes[:0], attribute.groups, sizes)
            raise DataError(
                f"{portfolio.name}: no row is in the band {spec.reference!r}, which "
                f"{attribute.place} makes the reference. {bands.suggestion('')}"
            )
