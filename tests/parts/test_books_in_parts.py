"""A book that is read in parts gives what it gives in one piece."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fairgate
from fairgate import DataError
from fairgate.data import census
from fairgate.data.readers.text import TextFile
from fairgate.summaries.summaries import Summariser
from tests.books import FOUR_FIFTHS, SCORED, approvals, gate, policy, scored_book
from tests.invariance import assert_same_evidence, in_parts

BY = {"by": ["sex", "age", ["sex", "region"], ["region", "age", "sex"]]}
CHECKS = {
    "impact": FOUR_FIFTHS | BY,
    "odds": {"metric": "equalized_odds_difference", "within": 0.2, "where": {"channel": ["web"]}},
    "means": {"metric": "mean_score_ratio", "within": 0.3} | BY,
    "adjusted": {"metric": "adjusted_difference", "controls": ["income", "channel"], "within": 0.2},
    "shares": {"metric": "representation", "min": 0.05},
    "brier": {"metric": "brier", "max": 0.3},
    "vif": {"metric": "vif", "inputs": ["income", "age", "channel"], "max": 5},
}
PROTECTED = {
    "sex": {"reference": "male"},
    "age": {"bands": [30, 60], "reference": "60+", "missing": "exclude"},
    "region": {},
}


def untidy_book(seed=0):
    """Labels have several spellings, and some are rare or blank."""
    book, random = scored_book(seed, 1500), np.random.default_rng(seed)
    book["channel"] = random.choice(["web", "Web ", "branch"], len(book))
    book.loc[:99, "sex"] = book["sex"][:100].str.upper()
    book.loc[100:104, "region"] = "islands"
    book.loc[200:239, "region"] = None
    book.loc[300:329, "age"] = np.nan
    book.loc[400:419, "weight"] = 0
    return book


def run(data):
    whole = policy(checks=CHECKS, protected=PROTECTED, weight="weight", **SCORED)
    return fairgate.check(whole, data)


@settings(max_examples=10)
@given(
    rows=st.integers(150, 1500),
    order=st.sampled_from(["sex", "region", "age", "score", "default", "weight", "channel"]),
)
def test_the_size_of_parts_changes_nothing_however_unlike_they_are(rows, order):
    book = untidy_book().sort_values(order)
    with in_parts(rows):
        parted = run(book)
    assert_same_evidence(run(book), parted)


@pytest.mark.parametrize("layout", ["row groups", "small files", "partitions"])
def test_parquet_is_read_in_parts_whatever_its_layout(tmp_path, layout):
    table, path = pa.table(untidy_book().sort_values("region")), tmp_path / "book.parquet"
    if layout == "row groups":
        pq.write_table(table, path, row_group_size=333)
    elif layout == "partitions":
        pq.write_to_dataset(table, path, partition_cols=["sex", "region"])
    else:
        path.mkdir()
        for start in range(0, 1600, 50):
            pq.write_table(table.slice(start, 50), path / f"part-{start:04}.parquet")
    with in_parts(200):
        parted = run(path)
    assert_same_evidence(run(path), parted)
    assert parted.data.rows == 1500


def test_a_folder_whose_files_store_numbers_differently_is_one_table(tmp_path):
    book = approvals()
    book[:500].to_parquet(tmp_path / "a.parquet")
    book[500:].astype({"approved": float}).to_parquet(tmp_path / "b.parquet")
    with in_parts(300):
        assert gate(tmp_path).checks == gate(book).checks


def test_columns_that_are_all_partitions_still_count_their_rows(tmp_path):
    pq.write_to_dataset(pa.table(approvals().assign(n=1)), tmp_path, ["sex", "approved"])
    with in_parts(100):
        assert gate(tmp_path).checks == gate(approvals()).checks


def test_numbers_are_a_quantity_by_the_whole_column_though_each_part_has_few():
    book = approvals().assign(age=np.arange(1000) // 20)
    with in_parts(100), pytest.raises(DataError, match="'age' is a quantity"):
        gate(book, protected={"age": {}})


def test_a_third_label_in_a_late_part_is_refused_at_its_row():
    book = approvals()
    book.loc[[850, 990], "approved"] = 2
    with in_parts(100), pytest.raises(DataError, match="in at least 1 row, first at row 851"):
        gate(book)


def test_a_backward_score_is_refused_though_no_part_shows_it():
    book = scored_book().sort_values("default")
    backwards = SCORED | {"score": {"column": "score", "higher_is": "better"}, "decision": None}
    with in_parts(100), pytest.raises(DataError, match="runs backwards"):
        gate(book, {"metric": "mean_score_difference", "within": 1}, **backwards)


def test_a_group_with_no_weight_in_any_part_is_refused():
    book = approvals().assign(weight=lambda rows: (rows["sex"] == "male") * 1)
    with in_parts(100), pytest.raises(DataError, match="zero for the whole sex group 'female'"):
        gate(book, weight="weight")


def test_labels_past_the_limit_are_refused_and_not_numbered_part_by_part():
    book = approvals().assign(branch=[f"b{at // 10}" for at in range(1000)])
    with in_parts(100), patch.object(census, "MOST_SPELLINGS", 50):
        with pytest.raises(DataError, match="different labels, which is the limit"):
            gate(book, FOUR_FIFTHS | {"where": {"branch": ["b1"]}})
        with pytest.raises(DataError, match="branch makes at least"):
            gate(book, protected={"branch": {}})


def test_a_file_that_changes_while_the_checks_run_gives_no_evidence(tmp_path):
    approvals().to_parquet(path := tmp_path / "book.parquet")
    summaries = Summariser.summaries

    def meanwhile(*arguments):
        pd.concat([approvals()] * 2).to_parquet(path)
        return summaries(*arguments)

    with (
        in_parts(100),
        patch.object(Summariser, "summaries", meanwhile),
        pytest.raises(DataError, match="changed while it was being read"),
    ):
        gate(path)


def test_rows_with_no_match_are_not_looked_for_in_the_file_unless_they_are_refused(tmp_path):
    """Finding a line reads the file from its start, which for every part would be quadratic."""
    book = approvals().rename_axis("id").reset_index()
    book[["id", "approved"]].to_csv(tmp_path / "book.csv", index=False)
    book[book["id"] % 10 > 0][["id", "sex"]].to_parquet(tmp_path / "people.parquet")
    data = {"protected": {"path": str(tmp_path / "people.parquet"), "key": "id"}}
    with in_parts(100), patch.object(TextFile, "locate", side_effect=AssertionError):
        result = fairgate.check(policy(data=data), tmp_path / "book.csv")
    assert result.data.reading["protected"]["unmatched"] == 100
