"""Excel workbooks."""

from pathlib import Path
from typing import Any

import pyarrow.compute as pc
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from fairgate.data.readers import layout
from fairgate.data.readers.marks import SAMPLE_ROWS, marks_shown
from fairgate.data.readers.numbers import NumberStyle
from fairgate.data.request import Request, Table
from fairgate.errors import DataError, suggest
from fairgate.parts.local import LocalParts


def read_workbook(path: Path, request: Request) -> Table:
    """Cells give their stored values, however they are formatted. Hidden rows count."""
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet, header = _choose_sheet(workbook, request)
            cells = _cells(sheet)
    except CalamineError as error:
        raise DataError(
            f"{request.name}: not a readable workbook. Save it again as xlsx, with no password."
        ) from error
    positions = layout.match_header(header, request)
    wanted = sorted(set(positions.values()))
    _fill_merged(cells, sheet, header.row)
    filled = [
        at for at in range(header.row + 1, len(cells)) if not layout.is_blank(map(_text, cells[at]))
    ]
    rows = [cells[at] for at in filled]

    def locate(row: int) -> str:
        return f"row {filled[row] + 1} of sheet {sheet.name!r}"

    if rows and layout.is_totals(map(_text, rows[-1])):
        raise layout.totals_error(request, locate(-1))
    # Only a number that was typed as text can be in doubt, so such cells are settled apart.
    typed = [[cell if isinstance(cell, str) else "" for cell in row] for row in rows]
    shown = marks_shown(zip(*typed[:SAMPLE_ROWS], strict=True))
    texts = layout.gather_columns(typed, wanted)
    table = Table({name: texts[at] for name, at in positions.items()}, locate=locate)
    style = NumberStyle.of(request, LocalParts.of(lambda: [table]), shown)
    plain = style.plain(table).columns
    stored = layout.gather_columns(
        ([_text(row[at]) for at in wanted] for row in rows), range(len(wanted))
    )
    columns = {
        name: pc.coalesce(plain[name], stored[wanted.index(at)]) for name, at in positions.items()
    }
    reading = {"sheet": sheet.name, "header_row": header.row + 1, **style.reading}
    return Table(columns, reading, locate, frozenset(columns))


def _choose_sheet(
    workbook: CalamineWorkbook, request: Request
) -> tuple[CalamineSheet, layout.Header]:
    named = request.spec.sheet
    names = [
        each.name
        for each in workbook.sheets_metadata
        if each.typ == SheetTypeEnum.WorkSheet
        and (each.name.casefold() == named.casefold() if named else _is_shown(each.visible))
    ]
    if not names:
        choices = suggest(named or "", workbook.sheet_names)
        raise DataError(f"{request.name}: there is no sheet {named or 'on view'!r}. {choices}")
    found = []
    for name in names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        top = [list(map(_text, row)) for row in _cells(sheet, layout.HEADER_WITHIN)]
        found.append((sheet, layout.best_header(top, request)))
    sheet, header = max(found, key=lambda each: each[1].fit)
    rivals = [
        repr(other.name)
        for other, its in found
        if (its.wanted == header.wanted > 0 if request.columns else its.fit == header.fit)
    ]
    if len(rivals) > 1:
        raise DataError(
            f"{request.name}: the sheets {', '.join(rivals)} could each be the data. Name one as "
            "`sheet`, beside the file's `path`."
        )
    return sheet, header


def _is_shown(visibility: SheetVisibleEnum) -> bool:
    return visibility == SheetVisibleEnum.Visible


def _cells(sheet: CalamineSheet, rows: int | None = None) -> list[Any]:
    return sheet.to_python(skip_empty_area=False, nrows=rows, preserve_errors=True)


def _fill_merged(cells: list[Any], sheet: CalamineSheet, header_row: int) -> None:
    """A cell that is merged down several rows is stored in the first, and stands for them all."""
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if top > header_row and left < len(cells[0]):
            for row in cells[top + 1 : bottom + 1]:
                row[left] = cells[top][left]


def _text(cell: object) -> str:
    """An error such as #DIV/0! stays visible, where a blank might be taken for a missing value."""
    if isinstance(cell, CellError):
        return cell.value
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
