"""The table as the pandas frame that a contract tests."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fairgate.data.columns import decoded, holds_codes, to_numbers
from fairgate.data.contracts.contract import Contract, composed
from fairgate.data.dataset import Dataset
from fairgate.data.request import Request, Wanted
from fairgate.policy.data import TableSpec


def contract_frame(contract: Contract, whole: Dataset, joined: Dataset) -> pd.DataFrame:
    """Every column of the data, and those that the contract names among the joined ones."""
    wanted = [Wanted(name, "the contract", is_optional=True) for name in contract.columns]
    request = Request(whole.name, TableSpec(), wanted)
    header = list(whole.table.columns)
    named = {header[at]: name for name, at in request.match(header).items()}
    columns = {named.get(name, name): column for name, column in whole.table.columns.items()}
    has_no_types = {named.get(name, name) for name in whole.table.untyped}
    others = list(joined.table.columns)
    for name, at in request.match(others).items():
        if name not in columns:
            columns[name] = joined.arrow(others[at])
            has_no_types |= {name} if others[at] in joined.table.untyped else set()
    for name, column in columns.items():
        columns[name] = column = decoded(column)
        if column.type not in (pa.string(), pa.large_string()):
            continue
        columns[name] = column = _composed(column)
        if name in has_no_types:
            text = pc.utf8_trim_whitespace(column)
            text = pc.if_else(pc.equal(text, ""), None, text)
            columns[name] = text if name in contract.text_columns else _typed(text)
    frame: pd.DataFrame = pa.table(columns).to_pandas()
    return frame


def _composed(text: pa.ChunkedArray) -> pa.ChunkedArray:
    if pc.all(pc.string_is_ascii(text)).as_py() is not False:
        return text
    distinct = pc.unique(text)
    spellings = pa.array(composed(distinct.to_pylist()), text.type)
    return spellings.take(pc.index_in(text, distinct))


def _typed(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """As whole numbers, numbers or truth values, if all of it reads so. Codes stay text."""
    if holds_codes(text):
        return text
    for kind in (pa.int64(), pa.float64(), pa.bool_()):
        try:
            return text.cast(kind)
        except pa.ArrowInvalid:
            continue
    # A few `NA` among numbers are blanks, as they are to the rest of the gate.
    numbers, unreadable = to_numbers(text)
    if unreadable is None and not pd.isna(numbers).all():
        return pa.chunked_array([pa.array(numbers, from_pandas=True)])
    return text
