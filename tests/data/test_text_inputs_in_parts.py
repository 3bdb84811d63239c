"""A model is given the same inputs from a text file, whether that is read whole or in parts."""

import pandas as pd
import pytest

import fairgate
from fairgate.data import census
from fairgate.data.readers.delimited import read_delimited
from fairgate.data.request import Request, Wanted
from fairgate.policy.data import TableSpec
from tests.books import policy
from tests.invariance import in_parts

ROWS = range(299)
COLUMNS = {
    "amount": [*(f"{row}.5" for row in ROWS), "NA"],
    "late_fraction": [*ROWS, "0.5"],
    "late_code": [*(f"{row}.5" for row in ROWS), " 01.5"],
    "late_word": [*(f"{row}.5" for row in ROWS), "many"],
    "whole": [*ROWS, "7.0"],
    "whole_or_blank": [*ROWS, ""],
}


@pytest.fixture
def path(tmp_path):
    pd.DataFrame(COLUMNS | {"sex": ["f", "m"] * 150}).to_csv(tmp_path / "book.csv", index=False)
    return tmp_path / "book.csv"


def test_only_plain_numbers_that_are_no_labels_are_spared_the_count(path):
    with in_parts(120):
        request = Request("", TableSpec(), [Wanted(name, "") for name in COLUMNS])
        spared = census.census_of_amounts(
            read_delimited(path, request), list(COLUMNS), ["whole", "late_code"]
        )
    assert list(spared) == ["amount", "late_fraction", "whole"]


def test_a_model_is_given_the_same_frame(path):
    frames = []

    def model(frame):
        frames.append(frame)
        return [0.25] * len(frame)

    sections = {"score": {"higher_is": "worse"}, "decision": {"favourable_if": "score < 0.5"}}
    terms = policy(model={"features": list(COLUMNS)}, **sections)
    fairgate.check(terms, path, model=model)
    whole = frames.pop()
    assert [kind.kind for kind in whole.dtypes] == list("ffOOif")
    model.is_row_wise = True
    with in_parts(120):
        fairgate.check(terms, path, model=model)
    assert max(map(len, frames)) <= 120
    assert all(each.dtypes.equals(whole.dtypes) for each in frames)
    parts = pd.concat(frames).drop_duplicates().sort_values("amount", ignore_index=True)
    pd.testing.assert_frame_equal(parts, whole)
