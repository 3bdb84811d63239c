import csv
import gzip
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fairgate
from fairgate import DataError
from fairgate.data.reading import open_source
from fairgate.data.request import Wanted
from fairgate.policy.data import TableSpec
from fairgate.registry import installed
from tests.books import ROOT, SCORED, approvals, finding, gate, policy, scored_book

BOOK = scored_book(rows=600).assign(region=lambda b: b.region.replace("east", "Liège, €"))
SECTIONS = SCORED | {"protected": {"sex": {}, "region": {}, "income": {"bands": [0]}}}
PLAIN = BOOK.to_csv(index=False, lineterminator="\n")
HEADER, BODY = PLAIN.split("\n", 1)
GERMAN = BOOK.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")

SAVED = {
    "semicolons and decimal commas": GERMAN.encode(),
    "quoted decimal commas": BOOK.to_csv(index=False, decimal=",").encode(),
    "tabs": BOOK.to_csv(index=False, sep="\t").encode(),
    "pipes": BOOK.to_csv(index=False, sep="|").encode(),
    "BOM": PLAIN.encode("utf-8-sig"),
    "UTF-16": BOOK.to_csv(index=False, sep="\t").encode("utf-16"),
    "Windows-1252": GERMAN.encode("cp1252"),
    "CRLF": PLAIN.replace("\n", "\r\n").encode(),
    "CR": PLAIN.replace("\n", "\r").encode(),
    "title": f"Applications, by sex\n\n{PLAIN}".encode(),
    "padded title": f"Applications,,,,,,\n,,,,,,\n{PLAIN}".encode(),
    "sep line": f"sep=;\r\n{GERMAN}".encode(),
    "empty rows": f"{HEADER}\n\n,,,,,,\n{BODY}  \n,,,,,,\n".encode(),
    "bare separators at the end": f"{PLAIN},,,,,,\n".encode(),
    "headers in another case": f"{HEADER.upper().replace(',', ' ,')}\n{BODY}".encode(),
    "trailing delimiter": PLAIN.replace("\n", ",\n").encode(),
    "trailing delimiter on rows alone": (HEADER + "\n" + BODY.replace("\n", ",\n")).encode(),
    "trailing delimiter on the header alone": f"{HEADER},\n{BODY}".encode(),
    "space before quotes": BOOK.to_csv(index=False, sep="\t", quoting=1)
    .replace("\t", "; ")
    .encode(),
    "unnamed index": BOOK.to_csv().encode(),
}


@pytest.fixture
def save(tmp_path):
    def save(content, name="book.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def numbers(save):
    def numbers(text, **spec):
        wanted = [Wanted("x", "the test", is_number=True)]
        return list(
            open_source(save(text), TableSpec(**spec), wanted, installed()).dataset.numbers("x")
        )

    return numbers


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_findings(save, way):
    assert gate(save(SAVED[way]), **SECTIONS).checks == gate(BOOK, **SECTIONS).checks


def test_a_models_inputs_are_read_with_the_files_decimal_mark(save):
    example = ROOT / "examples" / "credit"
    book = pd.read_parquet(example / "holdout.parquet")[:2000]
    floats = book.astype(dict.fromkeys(book.select_dtypes("number"), float))
    text = floats.to_csv(sep=";", float_format="{:_.2f}".format).replace(".", ",").replace("_", ".")
    path = save(";".join(["", *book.columns]) + text[text.index("\n") :])
    found, expected = (fairgate.check(example / "policy.yaml", each) for each in (path, book))
    assert found.checks == expected.checks


def test_the_evidence_says_how_the_file_was_read(save):
    path = save(gzip.compress(f"Title\r\n{GERMAN}".encode("cp1252")), "BOOK.CSV.GZ")
    result = gate(path, **SECTIONS)
    assert result.checks == gate(BOOK, **SECTIONS).checks
    assert result.data.reading == {
        "encoding": "cp1252",
        "delimiter": ";",
        "header_line": 2,
        "decimal": "comma",
        "compression": "gzip",
    }


@pytest.mark.parametrize(
    ("label", "encoding", "named"),
    [
        ("Zoë", "cp1252", None),
        ("Zoë", "utf-8", None),
        ("\x1b[31m👩‍🔧 №²", "utf-8", None),
        ("Łódź", "cp1250", "cp1250"),
        ("女性", "shift_jis", "Shift-JIS"),
    ],
)
def test_a_label_late_in_the_file_keeps_its_letters(save, label, encoding, named):
    book = approvals({"male": (30_000, 50_000), label: (0, 10)})
    data = {"encoding": named} if named else {}
    result = fairgate.check(policy(data=data), save(book.to_csv(index=False).encode(encoding)))
    assert finding(result, label).rows == 10


@pytest.mark.parametrize(
    ("text", "spec", "expected"),
    [
        ("x;y\n1.200;a\n1.234,5;a", {}, [1200, 1234.5]),
        ("x;y\n1.200;a\n0.25;a", {}, [1.2, 0.25]),
        ("x;y\n1.200;0,5\n3;0,25", {}, [1200, 3]),
        ("x;y\n1.200;0.5\n3;0.25", {}, [1.2, 3]),
        ("x;y\n1.200;a", {"decimal": "comma"}, [1200]),
        ("x;y\n1.200;a", {"decimal": "point"}, [1.2]),
        ("x,y\n1.200,a", {}, [1.2]),
        ('x,y\n"1,200",0.5\n"-1,200,000",0.5', {}, [1200, -1_200_000]),
        ("x;y\n1\u00a0234,5;a\n1,5E-03;a", {}, [1234.5, 0.0015]),
        ("x;y\n1'234;a\n 7 ;a", {}, [1234, 7]),
        ("x;y\n" + "1.200;a\n" * 500 + "0,5;a", {}, [1200] * 500 + [0.5]),
    ],
)
def test_a_number_is_settled_by_its_file_or_the_policy(numbers, text, spec, expected):
    assert numbers(text, **spec) == expected


@pytest.mark.parametrize(
    ("text", "spec", "message"),
    [
        ("x;y\n5;a\n1.200;a", {}, "first at line 3.*`decimal: point` or `decimal: comma`"),
        ("x\ty\n1,200\ta", {}, "1.2 or 1200"),
        ('x,y\n"1,200",a', {}, "1.2 or 1200"),
        ("x;y;z\n1.200;0,5;0.5", {}, "1.2 or 1200"),
        ("x;y\n0,5;a\n0.5;a", {}, "decimal point at line 3"),
        ("x;y\n0.5;a", {"decimal": "comma"}, "decimal point at line 2, unlike `decimal`"),
        ("x;y\n0,5;a\n#DIV/0!;a", {}, "not a number in 1 row, at line 3"),
        ("x;y\n" + "0.5;a\n" * 500 + "0,5;a", {}, "decimal comma at line 502"),
        ("x;y\n1,2,3;a", {}, "not a number"),
    ],
)
def test_a_number_in_doubt_is_refused(numbers, text, spec, message):
    with pytest.raises(DataError, match=message):
        numbers(text, **spec)


def test_a_line_number_counts_blank_lines_and_quoted_line_breaks(save):
    text = 'Title\n\nsex,approved,note\nf,1,"two\nlines"\n\nm,0,\n,,\nm,,x\n'
    with pytest.raises(DataError, match="blank in 1 row, at line 9"):
        gate(save(text))


def test_a_row_that_is_blank_only_in_the_policys_columns_is_not_dropped(save):
    with pytest.raises(DataError, match="'approved' is blank in 1 row, at line 1002"):
        gate(save(approvals().to_csv() + "1000,,\n"))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("f,1,secret,more", "line 1002 should have 3 fields, not 4"),
        ("f,secret,1,", "line 1002 should have 3 fields, not 4"),
        ("secret,1", "line 1002 should have 3 fields, not 2"),
        ('f,1,"secret', "row at line 1002 is not closed"),
        ('f,1,"secret\nf,0,x\nf,0,"other" x', "row at line 1002 is not closed"),
    ],
)
def test_a_broken_row_is_refused_by_line_without_being_shown(save, row, message):
    text = approvals().assign(note="x").to_csv(index=False) + row + "\nf,0,x\n"
    with pytest.raises(DataError, match=message) as refusal:
        gate(save(text))
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "book.csv", "holds no table"),
        (b"sex,approved\n", "book.csv", "no rows"),
        (b"secret,1\nsecret,0\n", "book.csv", "names any of the columns 'approved', 'sex'"),
        (b"sex,aproved\nf,1\n", "book.csv", "Did you mean 'aproved'"),
        (b"sex,approved\nf,1\nm,0\nTotal,1\n", "book.csv", "line 4 holds totals"),
        (f"{approvals().to_csv()}Total,,1\n,,\n".encode(), "book.csv", "line 1002 holds totals"),
        (b"sex,approved\n\x81\x8d,1\n", "book.csv", "not text in UTF-8"),
        (gzip.compress(PLAIN.encode())[:-30], "book.csv.gz", "not a whole gzip file"),
    ],
)
def test_a_file_with_no_sound_table_is_refused(save, content, name, message):
    with pytest.raises(DataError, match=message) as refusal:
        gate(save(content, name))
    assert "secret" not in str(refusal.value)


@given(
    st.lists(st.tuples(*[st.text('ab",;\n\ré', max_size=4).map("x{}".format)] * 2), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from(["\r\n", "\n"]),
)
def test_any_cells_come_back_as_they_were_written(tmp_path_factory, rows, delimiter, ending):
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=delimiter, lineterminator=ending, quoting=1).writerows(
        [("p", "q"), *rows]
    )
    path = tmp_path_factory.mktemp("cells") / "book.csv"
    path.write_bytes(text.getvalue().encode())
    dataset = open_source(
        path, TableSpec(), [Wanted("p", ""), Wanted("q", "")], installed()
    ).dataset
    assert list(zip(*(dataset.arrow(name).to_pylist() for name in "pq"), strict=True)) == rows
