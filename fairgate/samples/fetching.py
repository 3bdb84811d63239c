"""Makes one book of some rows of a portfolio, or of all. Groups keep the codes of the whole."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgate.arrays import Ints
from fairgate.data.book import Book
from fairgate.data.columns import from_bools, from_numbers, to_bools, to_numpy
from fairgate.data.dataset import Dataset
from fairgate.data.portfolio import Portfolio
from fairgate.errors import changed_while_read
from fairgate.samples.content import Hasher
from fairgate.summaries.hashing import Hashes


class _Found(NamedTuple):
    places: Ints
    """Among the wanted hashes, each once."""
    rows: pa.Table
    """One for each."""


def all_rows(portfolio: Portfolio) -> Book:
    """Of a portfolio that is in parts."""
    table = portfolio.with_inputs.reduce(
        lambda book: _table(book.dataset), lambda *tables: pa.concat_tables(tables)
    )
    return _rebuilt(portfolio, table)


def rows_with(portfolio: Portfolio, hasher: Hasher, hashes: Hashes) -> Book:
    """A row for each of the hashes, which may repeat. It reads the rows once."""
    wanted, places = np.unique(hashes, return_inverse=True)
    if not portfolio.rebuild:
        _, rows = _find(wanted, hasher(portfolio.book.dataset))
        return _taken(portfolio.book, rows[places])

    def fetch(book: Book) -> _Found:
        own, rows = _find(wanted, hasher(book.dataset))
        return _Found(own, _table(book.dataset).take(from_numbers(rows)))

    found = portfolio.with_inputs.reduce(fetch, _joined)
    if len(found.places) < len(wanted):
        raise changed_while_read(portfolio.name)
    return _rebuilt(portfolio, found.rows.take(np.argsort(found.places)[places]))


def _find(wanted: Hashes, hashes: Hashes) -> tuple[Ints, Ints]:
    """The places in `wanted` of those that are among `hashes`, in order, and a row with each."""
    matches = pc.index_in(from_numbers(hashes), from_numbers(wanted))
    places, firsts = np.unique(to_numpy(matches.drop_null()), return_index=True)
    return places, np.flatnonzero(to_bools(matches.is_valid()))[firsts]


def _joined(first: _Found, second: _Found) -> _Found:
    is_new = np.isin(second.places, first.places, invert=True, kind="table")
    rows = second.rows if is_new.all() else second.rows.filter(from_bools(is_new))
    places = np.append(first.places, second.places[is_new])
    return _Found(places, pa.concat_tables([first.rows, rows]))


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
