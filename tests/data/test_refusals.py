from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from fairgate import DataError
from tests.books import FOUR_FIFTHS, SCORED, approvals, finding, gate, scored_book

OPPORTUNITY = {"metric": "equal_opportunity_difference", "within": 0.1}


def test_no_rows_are_refused():
    with pytest.raises(DataError, match="no rows"):
        gate(approvals().head(0))


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        (
            {"protected": {"sexx": {}}},
            r"no column 'sexx', which policy:\d+ names. Did you mean 'sex'",
        ),
        ({"protected": {"sex": {"reference": "mal"}}}, "no row has 'mal'.*Did you mean 'male'"),
        ({"protected": {"sex": {"groups": {"w": ["femal"]}}}}, "Did you mean 'female'"),
        ({"protected": {"approved": {"bands": [5], "reference": "5+"}}}, "no row is in the band"),
        ({"decision": {"column": "approved", "favourable": "yes"}}, "Choose from '0', '1'"),
        ({"checks": {"a": FOUR_FIFTHS | {"where": {"sex": ["male", "femail"]}}}}, "mean 'female'"),
    ],
)
def test_a_name_that_is_absent_is_refused_with_a_suggestion(sections, message):
    with pytest.raises(DataError, match=message):
        gate(approvals(), **sections)


def test_a_segment_with_no_rows_is_refused():
    check = FOUR_FIFTHS | {"where": {"sex": "female", "approved": 1}}
    with pytest.raises(DataError, match="no row meets all of `where`"):
        gate(approvals({"male": (300, 500), "female": (0, 500)}), check)


@pytest.mark.parametrize("bad", ["", "NaN", "inf", "-inf", "NA"])
def test_a_score_that_is_not_finite_is_refused_with_count_and_line(tmp_path, bad):
    book = scored_book().astype({"score": str})
    book.loc[[5, 9], "score"] = bad
    book.to_csv(tmp_path / "book.csv", index=False)
    with pytest.raises(
        DataError, match="'score' is blank, NaN or infinite in 2 rows, first at line 7"
    ):
        gate(tmp_path / "book.csv", **SCORED)


def test_text_among_scores_is_refused_without_being_shown():
    book = scored_book().astype({"score": str})
    book.loc[3, "score"] = "secret"
    with pytest.raises(DataError, match="not a number in 1 row, at row 4") as refusal:
        gate(book, **SCORED)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("bad", [np.nan, np.inf, None, " ", "NA", "NULL", "#N/A"])
def test_a_blank_decision_is_not_read_as_a_decline(bad):
    book = approvals().astype({"approved": object})
    book.loc[2, "approved"] = bad
    with pytest.raises(DataError, match="'approved' is blank in 1 row, at row 3"):
        gate(book, decision={"column": "approved", "favourable": [1]})


def test_blank_outcomes_matter_only_to_checks_that_use_them():
    book = scored_book().assign(default=lambda b: b.default.where(b.index > 4))
    assert gate(book, **SCORED).checks == gate(scored_book(), **SCORED).checks
    with pytest.raises(DataError, match=r"blank in 5 rows.*missing: unobserved"):
        gate(book, OPPORTUNITY, **SCORED)


def test_a_score_that_ranks_outcomes_backwards_is_refused():
    with pytest.raises(DataError, match=r"runs backwards.*outcome.favourable"):
        gate(scored_book().assign(score=lambda b: 1 - b.score), **SCORED)


def test_decisions_that_favour_the_worst_scores_are_refused():
    book = scored_book().assign(approved=lambda b: (b.score > 0.3) * 1)
    with pytest.raises(DataError, match=r"runs backwards.*decision.favourable"):
        gate(book, score=SCORED["score"])


@pytest.mark.parametrize("role", ["weight", "exposure"])
def test_negative_blank_or_all_zero_weights_are_refused(role):
    book = approvals()
    for values, message in (
        (np.where(book.index == 7, -1, 1), "negative in 1 row, at row 8"),
        (np.where(book.index == 7, np.nan, 1), "blank, NaN or infinite"),
        (book.sex == "male", "zero for the whole sex group 'female'"),
        (0, "zero in every row"),
    ):
        with pytest.raises(DataError, match=message):
            gate(book.assign(size=values), **{role: "size"})


def test_zero_exposure_is_left_out_and_counted_unless_it_has_claims():
    book = approvals().assign(years=lambda b: (b.index < 900) * 1.0, claims=0)
    result = gate(book, exposure="years", outcome={"column": "claims"})
    assert (finding(result, "female").rows, result.data.left_out) == (400, {"zero exposure": 100})
    with pytest.raises(DataError, match="zero although there are claims in 100 rows"):
        gate(book.assign(claims=1), exposure="years", outcome={"column": "claims"})


def test_two_columns_with_one_name_are_refused(tmp_path):
    book = pd.concat([approvals(), approvals().approved], axis=1)
    book.to_csv(tmp_path / "book.csv", index=False)
    for source in (book, tmp_path / "book.csv"):
        with pytest.raises(DataError, match="2 columns are named 'approved'"):
            gate(source)


def test_over_1000_groups_are_refused():
    book = scored_book().assign(
        a=lambda b: "a" + (b.index % 41).astype(str), b=lambda b: "b" + (b.index % 40).astype(str)
    )
    with pytest.raises(
        DataError, match="a by b makes at least 1,640 groups, and the limit is 1,000"
    ):
        gate(book, FOUR_FIFTHS | {"by": [["a", "b"]]}, protected={"a": {}, "b": {}}, **SCORED)


def test_unreadable_sources_are_refused(tmp_path):
    (tmp_path / "cut.parquet").write_bytes(approvals().to_parquet()[:-20])
    (tmp_path / "book.doc").write_text("sex,approved")
    for source, message in (
        (tmp_path / "absent.csv", "cannot read the data"),
        (tmp_path / "cut.parquet", "not a readable Parquet file"),
        (tmp_path / "book.doc", "no reader knows"),
        ([1, 2], "no reader knows this type, list"),
        (approvals().assign(sex=[[1]] * 1000), "neither numbers nor labels"),
    ):
        with pytest.raises(DataError, match=message):
            gate(source)


@pytest.mark.parametrize("stored", [np.float32, lambda text: Decimal(text), str])
def test_a_score_on_the_cut_off_meets_it_however_it_is_stored(stored):
    book = approvals()
    book["score"] = pd.Series([stored("0.3" if approved else "0.7") for approved in book.approved])
    result = gate(book, score=SCORED["score"], decision={"favourable_if": "score <= 0.3"})
    assert result.checks == gate(approvals()).checks


def test_infinity_as_text_is_refused_whatever_else_its_column_holds():
    book = approvals().assign(age=["inf", "NA", *["30", "50"] * 499])
    with pytest.raises(DataError, match="'age' is infinite in 1 row, at row 1"):
        gate(book, protected={"age": {"bands": [40]}})


def test_the_wrong_table_altogether_gets_a_short_message():
    with pytest.raises(DataError, match="and 16 more columns") as refusal:
        gate(approvals(), protected={f"a{at}": {} for at in range(20)})
    assert len(str(refusal.value).splitlines()) == 5
