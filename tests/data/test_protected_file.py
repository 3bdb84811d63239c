import hashlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fairgate
from fairgate import DataError
from tests.books import approvals, finding, gate, policy

BOOK = approvals().assign(id=lambda b: b.index + 1)
DECISIONS, PEOPLE = BOOK[["id", "approved"]], BOOK[["id", "sex"]]


@pytest.fixture(scope="module")
def joined(tmp_path_factory):
    def joined(decisions=DECISIONS, people=PEOPLE, min_matched=None, **sections):
        path = tmp_path_factory.mktemp("joined") / "people.csv"
        people.to_csv(path, index=False)
        data = {"protected": {"path": path, "key": "id"}}
        data["protected"] |= {"min_matched": min_matched} if min_matched else {}
        return fairgate.check(policy(data=data, **sections), decisions)

    return joined


@given(st.integers(0, 1000), st.sampled_from([int, float, str, "category"]), st.booleans())
def test_order_and_the_keys_type_change_nothing(joined, seed, kind, as_floats):
    people = PEOPLE.sample(frac=1, random_state=seed).astype({"id": float if as_floats else int})
    assert joined(DECISIONS.astype({"id": kind}), people).checks == gate(BOOK).checks


def test_unmatched_rows_are_not_stated_and_judged(joined):
    decisions = DECISIONS.assign(id=DECISIONS.id.where(DECISIONS.id != 1000, np.nan))
    result = joined(decisions, PEOPLE[PEOPLE.id <= 750])
    unstated = finding(result, "(not stated)")
    assert (unstated.rows, unstated.verdict) == (250, "fail")
    assert result.data.reading["protected"]["unmatched"] == 250


EXCLUDING = {"sex": {"missing": "exclude"}}
BIASED = DECISIONS.assign(approved=np.where(BOOK.index < 200, 0, BOOK.index % 5 > 0).astype(int))


def test_missing_exclude_does_not_hide_a_failed_join(joined):
    everyone = joined(protected=EXCLUDING, decisions=BIASED)
    assert everyone.verdict == "fail"
    with pytest.raises(DataError, match=r"in 200 rows.* 80% of the rows match.*add `min_matched`"):
        joined(BIASED, PEOPLE[200:], protected=EXCLUDING)


def test_a_file_may_cover_as_few_rows_as_the_policy_says(joined):
    result = joined(people=PEOPLE[::2], min_matched=0.5, protected=EXCLUDING)
    assert (result.data.excluded, finding(result, "female").rows) == ({"sex": 500}, 250)
    for protected in (EXCLUDING, {"sex": {}}):
        with pytest.raises(DataError, match=r"49.9% of the rows match.*`min_matched` at .* is 0.5"):
            joined(people=PEOPLE[2::2], min_matched=0.5, protected=protected)


def test_blanks_that_the_file_states_and_a_few_strays_need_no_leave(joined):
    people = PEOPLE.assign(sex=PEOPLE.sex.where(PEOPLE.id % 2 == 0))[9:]
    assert joined(people=people, protected=EXCLUDING).data.excluded == {"sex": 504}


def test_excluding_blanks_of_the_main_data_needs_no_leave(joined):
    protected = {"sex": {}, "odd": {"missing": "exclude"}}
    result = joined(DECISIONS.assign(odd=DECISIONS.id % 2), PEOPLE[200:], protected=protected)
    assert finding(result, "(not stated)").rows == 200


def test_the_evidence_names_the_file_and_its_digest_but_no_folder(joined):
    result = joined()
    record = result.data.reading["protected"]
    digest = hashlib.sha256(PEOPLE.to_csv(index=False).encode()).hexdigest()
    assert (record["file"], record["sha256"], record["columns"]) == ("people.csv", digest, ["sex"])
    assert "joined" not in result.resolved_policy


def test_a_key_that_looks_like_a_grouped_number_stays_as_typed(joined):
    decisions, people = (
        each.assign(id=each.id.map("110 {:03}".format)) for each in (DECISIONS, PEOPLE)
    )
    assert joined(decisions, people).checks == gate(BOOK).checks


def test_one_customer_may_apply_twice(joined):
    assert finding(joined(pd.concat([DECISIONS] * 2)), "female").rows == 1000


def test_attributes_may_come_from_both_files(joined):
    result = joined(DECISIONS.assign(age=DECISIONS.id % 2), protected={"sex": {}, "age": {}})
    assert {each.by[0] for each in result.checks[0].findings} == {"sex", "age"}
    assert joined(BOOK).checks == gate(BOOK).checks


def test_the_lookup_cannot_supply_the_decision(joined):
    assert joined(people=BOOK.assign(approved=1)).checks == gate(BOOK).checks


@pytest.mark.parametrize(
    ("decisions", "people", "message"),
    [
        (
            DECISIONS,
            pd.concat([PEOPLE, PEOPLE[3:5]]),
            "people.csv: column 'id' repeats a key in 2 rows, first at line 1002",
        ),
        (DECISIONS, PEOPLE.assign(id=PEOPLE.id.where(PEOPLE.id > 1)), "'id' is blank in 1 row"),
        (DECISIONS, PEOPLE.assign(id=PEOPLE.id.map("{:06}".format)), "leading zeros"),
        (DECISIONS, PEOPLE.rename(columns={"sex": "gender"}), "no column that `protected` names"),
        (DECISIONS, PEOPLE.rename(columns={"id": "key"}), "people.csv: no column 'id'"),
        (DECISIONS[["approved"]], PEOPLE, "the data: no column 'id'"),
        (DECISIONS.assign(id=0.5), PEOPLE, "is no key"),
        (BOOK.assign(sex="male"), PEOPLE, "'sex' differs from .*people.csv in 500 rows"),
    ],
)
def test_a_join_that_could_mislead_is_refused(joined, decisions, people, message):
    with pytest.raises(DataError, match=message):
        joined(decisions, people)


def test_a_bad_number_is_placed_in_the_file_that_holds_it(joined):
    people = PEOPLE.assign(age=["30"] * 999 + ["old"])
    with pytest.raises(DataError, match=r"people.csv: column 'age' is not a number.*line 1001"):
        joined(people=people, protected={"age": {"bands": [25]}})
