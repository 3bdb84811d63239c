"""Text is read a block at a time, and nothing may depend on where the blocks end."""

import csv
import gzip
import io
import subprocess
import sys
from contextlib import contextmanager
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairgate import DataError
from fairgate.data.readers import blocks, decoding
from fairgate.data.reading import open_source
from fairgate.data.request import Wanted
from fairgate.policy.data import TableSpec
from fairgate.registry import installed
from tests.books import SCORED, gate, scored_book
from tests.invariance import assert_same_findings, in_parts

WANTED = [Wanted("x", "the test", is_number=True), Wanted("y", "the test")]
TOP = "x;y;z\n" + "0.5;a;b\n" * 300


@contextmanager
def in_blocks(size):
    with (
        patch.object(blocks, "MOST_BYTES", size),
        patch.object(decoding, "PIECE_BYTES", 2 * size + 2),
        in_parts(50),
    ):
        yield


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blocks")

    def read(content, name="book.csv", wanted=WANTED, **spec):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        stream = open_source(folder / name, TableSpec(**spec), wanted, installed()).stream
        for part in stream.parts(list(stream.types)):
            assert part.size
            assert {name: each.type for name, each in part.columns.items()} == stream.types
        assert stream.whole().size == stream.rows
        return stream.whole()

    return read


def outcome(read, content):
    try:
        table = read(content)
    except DataError as error:
        return str(error)
    columns = {name: (each.type, each.to_pylist()) for name, each in table.columns.items()}
    return columns, table.reading, table.locate(table.size - 1)


PLAIN = [
    "",
    " ",
    "a",
    " a",
    "é",
    "\ufeffa",
    "😀",
    "NA",
    "Total",
    "7",
    "0.5",
    "0,5",
    "1.200",
    "1 234",
]
QUOTED = ['"a"', '""', '"a;b"', '"a\nb"', '"a\r\n"', '"a""b"', ' "a"', '5" pipe', '"open', '"a"b']
CELLS = st.sampled_from(PLAIN + QUOTED)
ROWS = st.one_of(
    st.tuples(st.sampled_from(["7", "0.5"]), CELLS, CELLS), st.lists(CELLS, max_size=4)
).map(";".join)


@settings(max_examples=80)
@given(
    first=st.sampled_from(["7;a;b", "0.5;a;b", "0,5;1,5;b", '1.200;"a";b']),
    rows=st.lists(ROWS, max_size=5),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    has_last_ending=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    size=st.integers(1, 40),
)
def test_blocks_change_nothing(read, first, rows, ending, has_last_ending, encoding, size):
    text = ending.join(["Title", "x;y;z", *[first] * 3, *rows]) + ending * has_last_ending
    content = text.encode(encoding, "replace")
    with patch("fairgate.data.readers.text.SAMPLE_ROWS", 2):
        whole = outcome(read, content)
        with in_blocks(size):
            assert outcome(read, content) == whole


@settings(max_examples=30)
@given(
    st.lists(st.tuples(*[st.text('a ";\n\ré', max_size=5).map("x{}".format)] * 2), min_size=1),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    st.integers(1, 30),
)
def test_cells_and_lines_are_those_that_were_written(read, rows, quoting, size):
    text = io.StringIO(newline="")
    writer = csv.writer(text, delimiter=";", quoting=quoting)
    writer.writerows([("p", "q"), *rows[:-1]])
    last_line = len(text.getvalue().splitlines()) + 1
    writer.writerow(rows[-1])
    with in_blocks(size):
        table = read(text.getvalue(), wanted=[Wanted("p", ""), Wanted("q", "")])
    assert list(zip(*(table.columns[name].to_pylist() for name in "pq"), strict=True)) == rows
    assert table.locate(len(rows) - 1) == f"line {last_line}"


@pytest.mark.parametrize(
    ("content", "last", "reading"),
    [
        (f"{TOP}1;Zoë;b".encode("cp1252"), [1, "Zoë"], {"encoding": "cp1252"}),
        (f"{TOP}1;é;b\n{TOP[6:]}".encode() + b"1;\xeb;b", [1, "ë"], {"encoding": "cp1252"}),
        (f"{TOP}1;😀;b".encode("utf-16"), [1, "😀"], {"encoding": "utf_16"}),
        ("x;y\n" + "1;女\n" * 300, ["1", "女"], {"encoding": "utf_8"}),
        (f"{TOP}NA;a;b\n", ["NA", "a"], {"decimal": "point"}),
        (f"{TOP}1,234.5;a;b\n", ["1234.5", "a"], {"decimal": "point"}),
        ("x;y\n" + "0,5;a\n" * 300 + "1,25;a", [1.25, "a"], {"decimal": "comma"}),
        ("x;y\n" + "0,5;a\n" * 300 + "1.200;a", ["1200", "a"], {"decimal": "comma"}),
        ("x;y\n1;0,5\n" + "1;2\n" * 300 + "1.200;3", ["1200", "3"], {"decimal": "comma"}),
        (f'{TOP}1;5" pipe;b\n2;"a\nb";6"', [2, "a\nb"], {}),
        (f'{TOP}1; "a;b";c\n{TOP[6:]}2; d;e', [2, "d"], {}),
        (f"{TOP}1;a;b\n" + ";;\n \n" * 100, [1, "a"], {}),
    ],
    ids=lambda each: "" if isinstance(each, str | bytes) else None,
)
def test_evidence_far_down_counts(read, content, last, reading):
    with in_blocks(100):
        table = read(content)
    assert [each[-1].as_py() for each in table.columns.values()] == last
    assert table.reading.items() >= reading.items()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{TOP}0,5;a;b", "decimal comma at line 302"),
        (f"{TOP}1;a", "line 302 should have 3 fields, not 2"),
        (f'{TOP}1;"a;b\n{TOP[6:]}', "row at line 302 is not closed"),
        (f'{TOP}1;"a"b;c\n', "row at line 302 is not closed"),
        (f"{TOP}Total;;1\n" + ";;\n" * 200, "line 302 holds totals"),
        (f'{TOP};"Sum";"1\n2"', "line 302 holds totals"),
        ("x;y\n" + "1;a\n" * 300 + "1.200;a", "1.200 or 1,200, first at line 302"),
        ("x;y\n0,5;1\n1,200;1\n" + "1;1\n" * 300 + "1;0.5\n1;1 000", "1,200, first at line 3"),
        (b"x;y\n\xeb\n" + b"1;a\n" * 300 + b"1;\x81", "not text in UTF-8"),
        (TOP.encode("utf-16")[:-1], "not text in UTF-8"),
    ],
    ids=lambda each: each[-24:] if isinstance(each, str) else "",
)
def test_a_fault_far_down_is_refused(read, content, message):
    with in_blocks(100), pytest.raises(DataError, match=message):
        read(content)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_gzip_file_that_was_cut_short_is_refused(read, encoding):
    content = gzip.compress(f"é\n{TOP}".encode(encoding))
    with in_blocks(100), pytest.raises(DataError, match="not a whole gzip file"):
        read(content[:-4], "book.csv.gz")


@pytest.mark.parametrize("size", [1000, 1 << 24])
def test_two_stray_quotes_far_apart_do_not_swallow_the_rows_between(read, size):
    text = f'{TOP}1;a;"b\n' + '1;"";b\n' * 30_000 + '1;a;5"\n'
    with patch.object(blocks, "MOST_BYTES", size), pytest.raises(DataError, match="line 302 is"):
        read(text)


@pytest.mark.parametrize("size", [1000, 1 << 24])
@pytest.mark.parametrize("quote", ["", '"'])
def test_the_limit_on_a_cell_is_the_same_in_every_block(read, size, quote):
    def text(length):
        return f"{TOP}1;{quote}{'é' * length}{quote};b\n{TOP[6:]}"

    with patch.object(blocks, "MOST_BYTES", size):
        assert read(text(131_072)).size == 601
        with pytest.raises(DataError, match=r"line 302 .* over 131,072 characters"):
            read(text(131_073))


def test_a_row_with_no_end_is_refused_before_it_fills_memory(read):
    refused = pytest.raises(DataError, match=r"line 302 should have 3 fields, not \d{3}\.")
    with in_blocks(101), patch.object(blocks, "LONGEST_ROW", 1000), refused:
        read(TOP + "é;" * 100_000)


def test_a_file_in_parts_gives_the_findings_of_the_frame(tmp_path):
    book = scored_book(rows=900)
    book.to_csv(tmp_path / "book.csv.gz", sep=";", decimal=",", encoding="utf-16")
    with in_blocks(3000):
        found = gate(tmp_path / "book.csv.gz", **SCORED)
    assert_same_findings(gate(book, **SCORED), found)


def test_untidy_text_is_read_without_pandas(tmp_path):
    (tmp_path / "book.csv").write_text(f'{TOP} \n;;\n1,234.5; "a";b')
    script = """
import pathlib, sys
from fairgate.data.readers.delimited import read_delimited
from fairgate.data.request import Request, TableSpec, Wanted
request = Request("", TableSpec(), [Wanted("x", "", is_number=True), Wanted("y", "")])
print(read_delimited(pathlib.Path("book.csv"), request).whole().size, "pandas" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output == "301 False\n"
