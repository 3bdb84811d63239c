import lightgbm
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairgate.models import scorer
from fairgate.report.html import render_html
from fairgate.report.text import render_text
from tests.books import FOUR_FIFTHS
from tests.causal_books import CAUSES, causal_book, run
from tests.invariance import assert_same_findings

INPUTS = ["income", "tenure", "job"]


def lender(rows):
    return (rows.income + rows.tenure + 0.5 * (rows.job == "trade")).round(1)


def test_a_blocking_disparity_names_the_inputs_that_carry_it():
    frame = causal_book()
    result = run(frame, FOUR_FIFTHS, lender, INPUTS)
    (drivers,) = result.checks[0].drivers
    means = lender(frame).groupby(frame.sex).mean()
    assert drivers.gap == pytest.approx(means.female - means.male, abs=0.002)
    assert sum(each.contribution for each in drivers.inputs) == pytest.approx(drivers.gap)
    first = drivers.inputs[0]
    assert (first.input, first.proxy_strength) == ("income", pytest.approx(0.2, abs=0.03))
    assert f"income {first.share:.0%} (proxy strength" in render_text(result)
    assert "Drivers, by sex: female against male" in render_html(result)


def test_a_check_that_does_not_block_has_none():
    assert run(causal_book(), FOUR_FIFTHS | {"min": 0.2}, lender, INPUTS).checks[0].drivers == []


def test_a_model_that_refuses_mixed_rows_still_gets_its_verdict():
    frame = causal_book()

    def strict(rows):
        assert (rows.twice == 2 * rows.income).all()
        return rows.income

    result = run(frame.assign(twice=2 * frame.income), FOUR_FIFTHS, strict, ["income", "twice"])
    assert (result.verdict, result.checks[0].drivers[0].gap) == ("fail", None)
    assert "No drivers are given" in render_html(result)


def test_a_few_new_categories_that_fall_in_the_sample_stop_nothing():
    frame = causal_book()
    inputs = frame[INPUTS].astype({"job": "category"})
    booster = lightgbm.train({"verbose": -1}, lightgbm.Dataset(inputs, lender(frame)), 10)
    frame.loc[frame.index[frame.sex == "female"][:30], ["job", "weight"]] = "new", 100
    result = run(frame, FOUR_FIFTHS, booster, weight="weight", model={"max_unseen": 0.01})
    assert result.checks[0].drivers[0].inputs[0].input == "income"


def test_the_model_scores_no_more_rows_for_a_larger_book():
    def rows_scored(size):
        calls = []
        run(
            causal_book(rows=size), FOUR_FIFTHS, lambda r: calls.append(len(r)) or lender(r), INPUTS
        )
        return sum(calls) - size

    assert rows_scored(3000) == rows_scored(30_000) > 0


def test_an_inputs_name_stays_text():
    frame = causal_book().rename(columns={"income": "<b>\x1b[2J"})
    result = run(frame, FOUR_FIFTHS, lambda rows: rows.iloc[:, 0], ["<b>\x1b[2J"])
    assert "<b>" not in render_html(result)
    assert "<b>\\x1b[2J 100%" in render_text(result)


@settings(max_examples=4)
@given(seed=st.integers(0, 1000), cells=st.integers(2000, 20_000))
def test_row_order_label_names_and_batch_size_change_nothing(seed, cells):
    checks = {
        "gap": FOUR_FIFTHS,
        "proxies": {"metric": "proxy_strength", "max": 0.1, "sample": 1000},
        "flip": {"metric": "counterfactual_stability", "min": 0.9, "epsilon": 1.1, "sample": 1000}
        | {"causes": CAUSES},
    }
    frame = causal_book(seed, 2001)
    first = run(frame, None, lender, INPUTS, checks=checks, weight="weight")
    other = frame.sample(frac=1, random_state=seed).replace({"female": "z", "care": "zz"})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scorer, "_MOST_CELLS_A_CALL", cells)
        second = run(other, None, lender, INPUTS, checks=checks, weight="weight")
    assert_same_findings(first, second, {"z": "female"})
    figures = [
        [(each.contribution, each.proxy_strength) for each in result.checks[0].drivers[0].inputs]
        for result in (first, second)
    ]
    np.testing.assert_allclose(*figures, atol=1e-9)


def test_an_input_may_be_a_date():
    frame = causal_book()
    frame["joined"] = np.datetime64("2020-01-01") + (300 * frame.income).to_numpy(int).astype(
        "m8[D]"
    )
    result = run(frame, FOUR_FIFTHS, lambda rows: rows.joined.dt.year - 2019.5, ["joined"])
    assert result.checks[0].drivers[0].inputs[0].proxy_strength == pytest.approx(0.2, abs=0.03)
