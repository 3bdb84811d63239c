import numpy as np
import pyarrow as pa
import pytest

from fairgate.data.dataset import Dataset
from fairgate.data.request import Table
from fairgate.errors import DataError
from fairgate.proxies.twins import CausalModel
from tests.causal_books import CAUSES, JOBS, causal_book


def as_women(frame, causes):
    table = pa.Table.from_pandas(frame)
    dataset = Dataset("book", Table({name: table[name] for name in frame}))
    sex = pa.chunked_array([["female"] * len(frame)])
    twin = CausalModel(dataset, causes, ["sex"]).twin(dataset, {"sex": sex})
    return pa.table(twin.table.columns).to_pandas()


def test_twins_match_the_analytic_ones():
    frame = causal_book(rows=40_000)
    twin, male = as_women(frame, CAUSES), frame.sex == "male"
    assert np.abs(twin.income - (frame.income - male)).max() < 0.03
    assert np.abs(twin.savings - (frame.savings - 0.5 * male)).max() < 0.03
    assert twin.tenure.equals(frame.tenure)
    assert twin[~male].to_dict("list") == frame[~male].to_dict("list")


def test_labels_take_the_other_groups_shares_and_move_no_more_than_that_takes():
    frame = causal_book(rows=40_000)
    twin, male = as_women(frame, CAUSES), frame.sex == "male"
    shares = twin.job[male].value_counts(normalize=True)[["trade", "office", "care"]]
    assert shares.tolist() == pytest.approx(JOBS["female"], abs=0.015)
    assert set(frame.job[twin.job != frame.job]) == {"trade"}


def test_curves_and_interactions_are_followed():
    frame = causal_book(rows=40_000)
    noise, male = frame.savings - 0.5 * frame.income, frame.sex == "male"
    frame["limit"] = frame.income**2 + male * frame.tenure + 0.3 * noise
    twin = as_women(frame, {"income": ["sex"], "limit": ["income", "sex", "tenure"]})
    truth = (frame.income - male) ** 2 + 0.3 * noise
    assert np.median(np.abs(twin.limit - truth)[male]) < 0.1


def test_whole_numbers_stay_whole_and_blanks_blank_and_a_small_shift_is_kept():
    frame = causal_book(rows=40_000)
    male = frame.sex == "male"
    frame["months"] = np.floor(50 + 4 * frame.tenure + 0.4 * male).astype(int)
    frame.loc[::7, "income"] = np.nan
    twin = as_women(frame, CAUSES | {"months": ["sex", "tenure"]})
    assert twin.months.dtype == np.int64
    assert (twin.months - frame.months)[male].mean() == pytest.approx(-0.4, abs=0.03)
    assert twin.income.isna().equals(frame.income.isna())


def test_a_descendant_with_too_many_labels_is_refused():
    frame = causal_book().assign(postcode=[f"P{row % 300}" for row in range(4000)])
    with pytest.raises(DataError, match="'postcode' has 300 labels"):
        as_women(frame, {"postcode": ["sex"]})


def test_blanks_that_sex_bears_on_take_the_other_groups_share_and_values():
    frame = causal_book(rows=40_000)
    male = frame.sex == "male"
    frame.loc[frame.tenure > np.where(male, -1, 1), "income"] = np.nan
    moved, women = as_women(frame, {"income": ["sex"]}).income[male], frame.income[~male]
    for figure in (lambda values: values.isna().mean(), np.nanmean, np.nanstd):
        assert figure(moved) == pytest.approx(figure(women), abs=0.02)
