import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairgate import DataError, PolicyError
from fairgate.summaries import summaries
from tests.books import ROOT, finding, gate
from tests.invariance import assert_same_findings


def book(rows=600, seed=0, noise=0.5, draw="standard_normal"):
    """With `noise` of 0.5, the factor of `c` is 9."""
    random = np.random.default_rng(seed)
    a, b, e = getattr(random, draw)(size=(3, rows))
    return pd.DataFrame(
        {
            "a": a,
            "b": b,
            "c": a + b + noise * e,
            "region": np.where(
                a + random.normal(size=rows) > 0, "east", random.choice([*"nw"], rows)
            ),
            "sex": random.choice(["female", "male"], rows),
            "approved": random.integers(0, 2, rows),
            "weight": random.integers(1, 4, rows),
        }
    )


def run(frame, inputs="abc", *, by=None, limit=20, **sections):
    check = {"metric": "vif", "max": limit, "inputs": list(inputs)} | ({"by": by} if by else {})
    return gate(frame, check, **sections)


def test_a_models_inputs_have_the_factors_that_statsmodels_gives():
    from statsmodels.stats.outliers_influence import variance_inflation_factor

    folder = ROOT / "examples/credit"
    accounts = pd.read_parquet(folder / "holdout.parquet")
    sections = {"score": {"higher_is": "worse"}, "decision": None}
    result = gate(accounts, {"metric": "vif", "max": 5}, model=folder / "model.txt", **sections)
    design = pd.get_dummies(accounts[result.model.features], drop_first=True).assign(one=1)
    expected = {
        name: variance_inflation_factor(design.to_numpy(float), design.columns.get_loc(name))
        for name in ("limit_bal", "pay_0", "bill_amt2")
    }
    factors = finding(result).details["factors"]
    assert {name: factors[name] for name in expected} == pytest.approx(expected, rel=1e-6)
    assert (result.verdict, finding(result).value) == ("fail", pytest.approx(max(factors.values())))


def test_labels_have_the_generalised_factor():
    frame = book()
    design = pd.get_dummies(frame[["a", "b", "region"]], drop_first=True).to_numpy(float)
    correlation, det = np.corrcoef(design.T), np.linalg.det
    expected = (det(correlation[2:, 2:]) * det(correlation[:2, :2]) / det(correlation)) ** 0.5
    factors = finding(run(frame, ["a", "b", "region"])).details["factors"]
    assert factors["region"] == pytest.approx(expected)


def test_weights_count_as_repeated_rows():
    frame = book()
    repeated = frame.loc[frame.index.repeat(frame.weight)]
    assert finding(run(frame, weight="weight")).value == pytest.approx(finding(run(repeated)).value)


@pytest.mark.parametrize(
    "copy", [lambda f: f.a + f.b, lambda f: 1e9 + f.a * 1e3, lambda f: f.region == "east"]
)
def test_an_exact_combination_fails(copy):
    assert run(book().assign(c=copy), ["a", "b", "c", "region"]).verdict == "fail"


def test_a_constant_is_left_out_and_one_varying_input_is_inconclusive():
    frame = book().assign(d=0.1, e="same", f=np.nan)
    assert finding(run(frame, "abcde")).value == pytest.approx(finding(run(frame)).value)
    assert [run(frame, inputs).verdict for inputs in ("ad", "de", "abf")] == ["inconclusive"] * 3


def test_blanks_are_left_out_and_mostly_blank_rows_do_not_pass():
    frame = book()
    some = finding(run(frame.assign(b=frame.b.where(frame.index >= 100))))
    assert (some.rows, some.value) == (500, pytest.approx(finding(run(frame[100:])).value))
    assert run(frame.assign(b=frame.b.where(frame.index >= 400))).verdict == "inconclusive"


def test_too_few_or_too_many_inputs_are_refused():
    with pytest.raises(DataError, match="Name a `model`, or list columns"):
        gate(book(), {"metric": "vif", "max": 5})
    with pytest.raises(PolicyError, match="at least two"):
        run(book(), "aa")
    with pytest.raises(DataError, match="at most 500"):
        run(book().assign(c=lambda f: "id" + f.index.astype(str)))


@given(seed=st.integers(0, 99), batch=st.integers(40, 400))
def test_order_names_and_batches_change_nothing(seed, batch):
    inputs, frame = ["a", "b", "c", "region"], book()
    first = run(frame, inputs, by=["sex"])
    changed = frame.sample(frac=1, random_state=seed).replace({"east": "z"})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(summaries, "BATCH_ROWS", batch)
        assert_same_findings(first, run(changed, inputs, by=["sex"]))


@pytest.mark.slow
@pytest.mark.parametrize("draw", ["standard_normal", "standard_exponential"])
@pytest.mark.parametrize("rows", [200, 2000])
def test_a_factor_at_the_limit_seldom_passes_or_fails(draw, rows):
    verdicts = [run(book(rows, seed, draw=draw), limit=9).verdict for seed in range(600)]
    print(draw, rows, verdicts.count("pass") / 600, verdicts.count("fail") / 600)
    assert verdicts.count("pass") / 600 < 0.05
    assert verdicts.count("fail") / 600 < 0.05
