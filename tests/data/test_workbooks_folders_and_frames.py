import hashlib
import subprocess
import sys

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fairgate
from fairgate import DataError
from tests.books import SCORED, approvals, finding, gate, policy, scored_book, write_gate

BOOK = scored_book(rows=300)
ROWS = [list(BOOK.columns), *BOOK.to_numpy().tolist()]


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook(write_only=True)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_the_sheet_and_row_with_the_policys_columns_are_found(workbook):
    table = [["Applications"], [], *([None, *row] for row in ROWS[:9]), []]
    table += [[None, *row] for row in ROWS[9:]]
    result = gate(workbook(notes=[["sex", "As declared"]], empty=[], rows=table), **SCORED)
    assert result.checks == gate(BOOK, **SCORED).checks
    assert result.data.reading == {"sheet": "rows", "header_row": 3}


def test_two_sheets_with_the_columns_need_the_policy_to_choose(workbook):
    path = workbook(train=ROWS[:100], test=ROWS)
    with pytest.raises(DataError, match="sheets 'train', 'test' could each be the data"):
        gate(path, **SCORED)
    assert fairgate.check(policy(data={"sheet": "Test"}, **SCORED), path).data.rows == 300
    with pytest.raises(DataError, match=r"no sheet 'tst'. Did you mean 'test'"):
        fairgate.check(policy(data={"sheet": "tst"}, **SCORED), path)


def test_cells_keep_their_labels_and_truth_values(workbook):
    book = approvals({"NA": (30, 50), "01000": (15, 50)}).astype({"approved": bool})
    path = workbook(rows=[list(book.columns), *book.to_numpy().tolist()])
    result = gate(path, decision={"column": "approved", "favourable": "TRUE"})
    found = finding(result, "01000")
    assert (found.value, found.reference) == (pytest.approx(0.5), ["NA"])


def test_only_a_number_typed_as_text_can_be_in_doubt(workbook):
    rows = [["sex", "approved", "size"], *[["f", 1, 1.234], ["m", 0, 1.234]] * 20]
    for extra, total in ((2.345, 27.025), ("1.234,5", 1259.18)):
        result = gate(workbook(rows=[*rows, ["m", 1, extra]]), weight="size")
        assert finding(result, "m").details["group"]["weighted_of"] == pytest.approx(total)
    with pytest.raises(DataError, match=r"row 42 of sheet 'rows'.*1.2 or 1200"):
        gate(workbook(rows=[*rows, ["m", 1, "1.234"]]), weight="size")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["male", "east", 30, 0, "#DIV/0!", 0, 1], "'score' is not a number in 1 row, at row 302"),
        (["male", "east", 30, 0, "=1/3", 0, 1], "'score' is blank"),
        (["Total", None, None, None, 80.5, 1, 600], "row 302 of sheet 'rows' holds totals"),
    ],
)
def test_errors_formulas_with_no_value_and_totals_are_refused(workbook, row, message):
    with pytest.raises(DataError, match=message):
        gate(workbook(rows=[*ROWS, row]), **SCORED)


def test_a_merged_cell_stands_for_each_of_its_rows(tmp_path):
    approvals().set_index(["sex", approvals().index]).to_excel(tmp_path / "book.xlsx")
    assert gate(tmp_path / "book.xlsx").checks == gate(approvals()).checks


def test_a_workbook_cut_short_is_refused(workbook):
    path = workbook(rows=ROWS)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(DataError, match="not a readable workbook"):
        gate(path, **SCORED)


@pytest.fixture
def folder(tmp_path):
    book = approvals({"01000": (300, 500), "a/b é": (150, 500), None: (0, 100)})
    book.to_parquet(tmp_path / "book", partition_cols=["sex"])
    (tmp_path / "book" / "_SUCCESS").touch()
    return tmp_path / "book"


def test_partitions_are_columns_that_keep_their_labels(folder):
    result = gate(folder)
    assert finding(result, "a/b é").reference == ["01000"]
    assert finding(result, "(not stated)").rows == 100
    assert result.data.reading == {"files": 3, "partitioned_by": ["sex"]}


def test_a_folders_digest_covers_its_files_and_their_names(folder):
    names = sorted(file.relative_to(folder).as_posix() for file in folder.glob("*/*.parquet"))
    listing = subprocess.check_output(["sha256sum", *names], cwd=folder)
    assert gate(folder).data.sha256 == hashlib.sha256(listing).hexdigest()
    (folder / "sex=01000").rename(folder / "sex=02000")
    assert gate(folder).data.sha256 != hashlib.sha256(listing).hexdigest()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("sex=x/part.parquet", b"PAR1", "part.parquet: not a readable Parquet file"),
        ("sex=x/part.parquet", pd.DataFrame({"ok": [1]}).to_parquet(), "no column 'approved'"),
        ("sex=x/part.parquet", pd.DataFrame({"approved": ["1"]}).to_parquet(), "disagree"),
        (
            "sex=x/part.parquet",
            pd.DataFrame({"approved": [1, None]}).to_parquet(),
            "blank in 1 row, at row 2 of sex=x/part.parquet",
        ),
        ("_delta_log/0.json", b"{}", "Delta table"),
        ("_temporary/0", b"", "still being written"),
    ],
    ids=["cut short", "no column", "other type", "blank", "Delta", "unfinished"],
)
def test_no_part_of_a_folder_is_passed_over(folder, name, content, message):
    (folder / name).parent.mkdir()
    (folder / name).write_bytes(content)
    with pytest.raises(DataError, match=message):
        gate(folder)


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(DataError, match="holds no Parquet files"):
        gate(tmp_path)


def test_folders_joins_and_untidy_text_import_no_pandas(tmp_path, folder):
    path = write_gate(tmp_path, weight="size")
    (tmp_path / "book.csv").write_text("sex;approved;size\n;;\n" + "f;1;0,5\nm;0;1.200\n" * 20)
    pd.DataFrame({"approved": [0, 1], "size": 1}).to_parquet(tmp_path / "lookup.parquet")
    joined = policy(
        data={"protected": {"path": "lookup.parquet", "key": "approved"}},
        protected={"sex": {}, "size": {}},
    )
    script = (
        f"import fairgate, sys; fairgate.check({str(path)!r}); fairgate.check({joined!r}, 'book');"
        "assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    "convert",
    [
        pa.table,
        pa.record_batch,
        lambda book: pa.table(pl.from_pandas(book)),
        lambda book: pa.table(pl.from_pandas(book).cast({"sex": pl.Categorical})),
        pl.from_pandas,
        lambda book: pl.from_pandas(book).lazy(),
        lambda book: pl.from_pandas(book).cast({"sex": pl.Categorical, "default": pl.UInt8}),
        lambda book: pl.from_pandas(book).cast({"sex": pl.Enum(["other", "male", "female"])}),
    ],
)
def test_arrow_and_polars_give_the_same_findings_and_digest(convert):
    book = BOOK.assign(sex=BOOK.sex.where(BOOK.index > 20))
    result, expected = gate(convert(book), **SCORED), gate(book, **SCORED)
    assert (result.checks, result.data.sha256) == (expected.checks, expected.data.sha256)
