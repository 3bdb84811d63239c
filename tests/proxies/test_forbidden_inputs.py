import numpy as np
import pandas as pd
import pytest

from fairgate.errors import PolicyError
from tests.books import finding, gate
from tests.causal_books import causal_book, run

FORBIDDEN = {"metric": "forbidden_inputs", "max": 0}


@pytest.fixture
def frame():
    frame = causal_book()
    female, days = frame.sex == "female", (16_000 + 3000 * frame.tenure).round()
    return frame.assign(
        flag=female.astype(int),
        gappy=np.where(frame.index % 9, female, np.nan),
        leave=np.where(female, 1, np.nan),
        title=np.where(female, np.where(frame.income > 0, "Mrs", "Ms"), "Mr"),
        age=days / 365,
        decade=[f"in their {years}0s" for years in days // 3650],
        log_age=np.log(days),
        born=pd.Timestamp("2026-01-01") - pd.to_timedelta(days, "D"),
        rare=(frame.index == 5).astype(int),
        constant=1,
        key=frame.index,
        approved=frame.index % 2,
    )


def found_among(frame, inputs, protected=None, **options):
    protected = protected or {"sex": {}, "age": {}}
    return finding(gate(frame, FORBIDDEN | {"inputs": inputs} | options, protected=protected))


@pytest.mark.parametrize(
    "column", ["sex", "SEX", "flag", "gappy", "leave", "title", "age", "decade", "log_age", "born"]
)
def test_an_attribute_is_found_under_any_name_or_coding(frame, column):
    found = found_among(frame, ["income", column])
    assert (found.verdict, found.value) == ("fail", 1)
    assert repr(column) in found.reason


def test_inputs_that_only_go_with_an_attribute_or_fit_it_by_luck_are_not_counted(frame):
    assert found_among(frame, ["income", "job", "rare", "constant", "key"]).verdict == "pass"


def test_several_rows_for_each_person_make_no_input_a_recoding(frame):
    panel = frame.drop_duplicates("age").loc[lambda rows: rows.index.repeat(3)]
    assert found_among(panel, ["income", "job", "key"]).verdict == "pass"


def test_a_permitted_attribute_is_listed_and_not_counted_unless_it_is_named(frame):
    protected = {"age": {"permitted_input": "actuarial factor"}}
    found = found_among(frame, ["decade"], protected)
    assert found.verdict == "pass"
    assert found.details["permitted"] == [{"input": "decade", "why": "actuarial factor"}]
    assert found_among(frame, ["decade"], protected, names=["Decade", "religion"]).value == 1


def test_an_areas_shares_are_forbidden_but_not_its_other_figures(frame):
    area, random = frame.index % 60, np.random.default_rng(0)
    frame = frame.assign(share=random.random(60)[area], density=random.random(60)[area])
    protected = {"origin": {"probabilities": {"minority": "share"}}}
    found = found_among(frame.assign(percent=100 * frame.share), ["percent", "density"], protected)
    assert [each["input"] for each in found.details["forbidden"]] == ["percent"]


def test_listing_inputs_does_not_hide_the_models_own(frame):
    check = FORBIDDEN | {"inputs": "income"}
    assert run(frame, check, lambda rows: rows.flag - 0.5, ["flag"]).verdict == "fail"


def test_groups_are_refused(frame):
    with pytest.raises(PolicyError, match="Remove `by`"):
        found_among(frame, ["income"], by="sex")


def test_an_exact_age_gives_its_band_away(frame):
    assert found_among(frame, ["income", "log_age"], {"decade": {}}).value == 1


def test_a_handful_of_rows_or_a_blank_attribute_cannot_clear_the_inputs(frame):
    check = FORBIDDEN | {"inputs": "flag"}
    assert gate(frame.head(15), check).verdict == "inconclusive"
    assert gate(frame.assign(sex=""), check).verdict == "inconclusive"
