"""Makes one book of some rows of a portfolio, or of all. Groups keep the codes of the whole."""

from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from fairgate.arrays import Ints
from fairgate.data.book import Book
from fairgate.data.columns import from_bools
from fairgate.data.dataset import Dataset
from fairgate.data.portfolio import Portfolio
from fairgate.errors import changed_while_read
from fairgate.samples.content import Hasher
from fairgate.summaries.hashing import Hashes

_Found = tuple[Hashes, pa.Table]
"""Different hashes, and a row with each."""


def all_rows(portfolio: Portfolio) -> Book:
    """Of a portfolio that is in parts."""
    table = portfolio.with_inputs.reduce(
        lambda book: _table(book.dataset), lambda *tables: pa.concat_tables(tables)
    )
    return _rebuilt(portfolio, table)


def rows_with(portfolio: Portfolio, hasher: Hasher, hashes: Hashes) -> Book:
    """A row for each of the hashes, which may repeat. It reads the rows once."""
    find = partial(_find, hasher=hasher, wanted=np.unique(hashes))
    if not portfolio.rebuild:
        found, rows = find(portfolio.outline)
        return _taken(portfolio.outline, rows[np.searchsorted(found, hashes)])

    def fetch(book: Book) -> _Found:
        found, rows = find(book)
        return found, _table(book.dataset).take(rows)

    found, table = portfolio.with_inputs.reduce(fetch, _joined)
    if not np.isin(hashes, found).all():
        raise changed_while_read(portfolio.name)
    order = np.argsort(found)
    table = table.take(order[np.searchsorted(found, hashes, sorter=order)])
    return _rebuilt(portfolio, table)


def _find(book: Book, hasher: Hasher, wanted: Hashes) -> tuple[Hashes, Ints]:
    found, _, rows = np.intersect1d(wanted, hasher(book.dataset), return_indices=True)
    return found, rows


def _joined(first: _Found, second: _Found) -> _Found:
    is_new = ~np.isin(second[0], first[0], assume_unique=True)
    table = pa.concat_tables([first[1], second[1].filter(from_bools(is_new))])
    return np.append(first[0], second[0][is_new]), table


def _table(dataset: Dataset) -> pa.Table:
    return pa.table(dataset.table.columns)


def _rebuilt(portfolio: Portfolio, rows: pa.Table) -> Book:
    assert portfolio.rebuild
    outline = portfolio.outline.dataset
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    table = replace(outline.table, columns=columns, locate=lambda _: "a sampled row")
    book = portfolio.rebuild(Dataset(outline.name, table, census=outline.census))
    return replace(book, dataset=replace(outline.with_columns(columns), table=table, census=None))


def _taken(book: Book, rows: Ints) -> Book:
    """They keep their scores, which a function may have made from all of the rows together."""
    roles = {role: values[rows] for role, values in book.roles.items()}
    attributes = {name: each.at(rows) for name, each in book.attributes.items()}
    used = None if book.used is None else book.used[rows]
    return Book(book.dataset.take(rows), roles, attributes, used, {})
