import numpy as np
import pandas as pd
import pytest

from fairgate import DataError
from tests.books import FOUR_FIFTHS, approvals, finding, gate


@pytest.fixture(params=["frame", "csv", "parquet"])
def saved(request, tmp_path):
    def save(frame):
        if request.param == "frame":
            return frame
        path = tmp_path / f"book.{request.param}"
        getattr(frame, f"to_{request.param}")(path, index=False)
        return path

    return save


@pytest.mark.parametrize("name", ["NA", "None", "F", "no", "01000", "nan", "null"])
def test_a_group_keeps_its_name(saved, name):
    result = gate(saved(approvals({"1000": (300, 500), name: (150, 500)})))
    assert finding(result, name).value == pytest.approx(0.5)


@pytest.mark.parametrize("spelling", ["female.", "\uff46emale", "female\0\0"])
def test_a_full_stop_wide_letters_and_padding_make_no_new_group(saved, spelling):
    book = approvals({"male": (300, 500), "female": (150, 400), spelling: (0, 100)})
    assert finding(gate(saved(book)), "female").rows == 500


def test_case_and_surrounding_space_make_no_new_group(saved):
    book = approvals(
        {"male": (300, 500), "Female": (0, 100), "female": (150, 300), "Female ": (0, 100)}
    )
    assert finding(gate(saved(book)), "female").rows == 500


@pytest.mark.parametrize(
    ("good", "bad", "written"),
    [
        ("good", "bad", "Good"),
        (1, 2, "1"),
        (2.0, 1.0, 2),
        ("+1", "-1", 1),
        (-1, 1, -1),
        ("TRUE", "FALSE", True),
        (True, False, "TRUE"),
        (True, False, "yes"),
        ("no", "yes", "no"),
    ],
)
def test_any_two_labels_give_the_same_result(saved, good, bad, written):
    book = approvals().assign(approved=lambda b: b.approved.map({1: good, 0: bad}))
    result = gate(saved(book), decision={"column": "approved", "favourable": written})
    assert finding(result, "female").value == pytest.approx(0.5)


def test_a_third_label_is_refused_unless_favourable_is_a_list(saved):
    book = approvals()
    book.loc[[400, 401], "approved"] = 7
    with pytest.raises(DataError, match=r"third label in 2 rows, first at (row 401|line 402)"):
        gate(saved(book))
    result = gate(saved(book), decision={"column": "approved", "favourable": [1]})
    assert finding(result, "female").value == pytest.approx(0.5)


@pytest.mark.parametrize("kind", ["category", "string", "string[pyarrow]", "object"])
@pytest.mark.parametrize("number", ["Int64", "Float32", "int8[pyarrow]", "boolean", "category"])
def test_dtypes_and_index_change_nothing(kind, number):
    book = approvals().sample(frac=1, random_state=0).astype({"sex": kind, "approved": number})
    book.index = book.index % 7
    assert gate(book).checks == gate(approvals()).checks


def test_a_column_that_mixes_types_has_one_label_for_one_number():
    book = approvals().assign(
        approved=lambda b: [[1, "1", 1.0][i % 3] if a else 0 for i, a in enumerate(b.approved)]
    )
    assert gate(book).checks == gate(approvals()).checks


def test_an_unused_category_is_not_a_group():
    book = approvals().astype({"sex": pd.CategoricalDtype(["other", "male", "female"])})
    assert gate(book).checks == gate(approvals()).checks


def test_groups_merge_and_rename_labels():
    book = approvals({"single": (300, 500), "Married": (100, 300), "civil": (50, 200)})
    marital = {
        "column": "sex",
        "groups": {"partnered": ["married", "civil", "wed"]},
        "reference": "partnered",
    }
    result = gate(book, protected={"marital": marital})
    assert (finding(result, "partnered").rows, finding(result, "single").value) == (
        500,
        pytest.approx(2),
    )


def test_a_band_includes_its_lower_edge(saved):
    book = pd.DataFrame({"age": [24, 25, 25, 26, np.nan] * 20, "approved": [0, 1] * 50})
    check = FOUR_FIFTHS | {"one_way": "test"}
    result = gate(saved(book), check, protected={"age": {"bands": [25], "reference": "<25"}})
    assert (finding(result, "25+").rows, finding(result, "(not stated)").rows) == (60, 20)
    assert finding(result, "25+").details["reference"]["of"] == 20


def test_raw_age_is_refused_unless_declared_a_label(saved):
    book = saved(approvals().assign(age=np.arange(1000) % 21))
    with pytest.raises(DataError, match=r"policy:\d+: 'age' is a quantity.*`bands`"):
        gate(book, protected={"age": {}})
    assert len(gate(book, protected={"age": {"kind": "label"}}).checks[0].findings) == 20


def test_twenty_numbers_or_codes_with_leading_zeros_are_labels(saved):
    book = saved(
        approvals().assign(a=np.arange(1000) % 20, b=[f"{n % 25:03}" for n in range(1000)])
    )
    result = gate(book, protected={"a": {}, "b": {}})
    assert len(result.checks[0].findings) == 19 + 24
