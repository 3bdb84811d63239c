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


@pytest.mark.parametrize("column", ["flag", "title"])
@pytest.mark.parametrize("others", [["unknown"], ["unknown", "refused"]])
def test_labels_that_mix_the_others_hide_no_recoding(frame, column, others):
    frame.loc[:799, "sex"] = np.resize(others, 800)
    assert found_among(frame, ["income", "job", column]).value == 1


def test_a_title_gives_away_groups_that_merge_labels(frame):
    frame.loc[::2, "sex"] = frame.sex.str[0]
    protected = {"sex": {"groups": {"female": ["f", "female"], "male": ["m", "male"]}}}
    assert found_among(frame, ["income", "title"], protected).value == 1


@pytest.mark.parametrize("column", ["flag", "title", "decade", "log_age", "born"])
@pytest.mark.parametrize(("wrong", "count"), [(40, 1), (1200, 0)])
def test_a_recoding_may_be_wrong_in_a_few_rows_but_not_in_many(frame, column, wrong, count):
    frame.loc[: wrong - 1, column] = frame[column].to_numpy()[-wrong:]
    assert found_among(frame, ["income", column]).value == count


def test_a_factor_that_falls_and_rises_with_an_exact_age_follows_from_it(frame):
    factor = np.array([1.5, 1.1, 1, 1.1, 1.5])[np.digitize(frame.age, [30, 40, 50, 60])]
    frame = frame.assign(factor=factor, square=(frame.age - 45) ** 2)
    assert found_among(frame, ["income", "factor", "square"]).value == 2


@pytest.mark.parametrize("for_men", [np.nan, 0])
def test_an_amount_that_only_women_have_gives_sex_away(frame, for_men):
    frame["pay"] = frame.savings.where(frame.sex == "female", for_men)
    frame["patchy"] = frame.savings.where(frame.income > 0, for_men)
    assert found_among(frame, ["pay", "patchy"]).details["forbidden"] == [
        {"input": "pay", "why": "gives sex away"}
    ]


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d %H:%M", "%d-%b-%Y"])
def test_a_date_of_birth_is_found_as_text_and_another_date_is_not(frame, form):
    born = frame.born.dt.strftime(form)
    frame = frame.assign(age=frame.age // 1, born=born, joined=born.to_numpy()[::-1])
    found = found_among(frame, ["born", "joined"])
    assert [each["input"] for each in found.details["forbidden"]] == ["born"]


def test_a_few_people_in_small_groups_make_no_input_a_recoding(frame):
    frame.loc[:5, "sex"] = ["x", "y"] * 3
    panel = frame.loc[frame.index.repeat(12)]
    assert found_among(panel, ["income", "job"], {"sex": {}}).verdict == "pass"


def test_the_sample_of_a_large_book_keeps_a_small_groups_dummy(frame, monkeypatch):
    monkeypatch.setattr("fairgate.proxies.recodings._MOST_ROWS", 300)
    frame.loc[:11, "sex"] = "x"
    assert found_among(frame.assign(x=frame.sex == "x"), ["income", "x"], {"sex": {}}).value == 1
