from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy.stats import hypergeom, kstest

from fairgate.data.segments import Segment
from fairgate.inputs import prepare_inputs
from fairgate.policy.loading import load_policy
from fairgate.registry import installed
from fairgate.samples import drawing, lottery
from fairgate.samples.drawing import draw_samples
from fairgate.summaries.hashing import plain_hashes
from tests.books import FOUR_FIFTHS, finding, gate, policy
from tests.causal_books import CAUSES, causal_book, run
from tests.invariance import in_parts
from tests.sampled_books import assert_same_results, linear_model, sampling_beyond

INPUTS = ["income", "tenure", "savings"]
FLIP = {"metric": "counterfactual_stability", "min": 0.95, "sample": 1000}
FORBIDDEN = {"metric": "forbidden_inputs", "max": 0}
PROXIES = {"metric": "proxy_strength", "max": 0.5, "together": False}
CHECKS = {
    "gap": FOUR_FIFTHS | {"by": "sex"},
    "of-carers": FOUR_FIFTHS | {"by": "sex", "where": {"job": "care"}},
    "inputs": FORBIDDEN,
    "proxies": PROXIES | {"by": ["sex", "age", ["sex", "age"]]},
    "among-carers": PROXIES | {"by": "sex", "where": {"job": "care"}},
    "flip": FLIP | {"by": "sex", "epsilon": 0.2, "causes": {"job": "sex", "income": "sex"}},
}


def drawn(frame, size, seed=0):
    check = PROXIES | {"inputs": list(frame)}
    loaded = load_policy(policy(check, statistics={"seed": seed}), installed().metrics)
    portfolio = prepare_inputs(loaded, frame, None, installed(), trust_model=False).portfolio
    with sampling_beyond(size):
        (sample,) = draw_samples(portfolio, loaded.policy, [lottery.Quota(Segment().marks, size)])
    return pd.DataFrame({k: v.to_pylist() for k, v in sample.book.dataset.table.columns.items()})


def test_identical_rows_are_drawn_as_often_as_in_a_simple_random_sample():
    frame = pd.DataFrame({"sex": ["f"] * 300 + ["m"] * 700, "approved": np.arange(1000) % 2})
    with patch.object(lottery, "ROWS_A_BUCKET", 150):
        women = [(drawn(frame, 400, seed).sex == "f").sum() for seed in range(60)]
    law = hypergeom(1000, 300, 400)
    places = law.cdf(women) - law.pmf(women) * np.random.default_rng(0).random(len(women))
    assert kstest(places, "uniform").pvalue > 0.01


def test_rows_that_differ_in_few_bits_have_different_and_even_hashes():
    values = [-2.0, -1, 0, 0.5, 1, 2, np.inf, np.nan]
    hashes = plain_hashes([each.ravel() for each in np.meshgrid(*[values] * 6)], seed=0)
    assert len(np.unique(hashes)) == len(values) ** 6
    assert kstest(hashes / 2.0**64, "uniform").pvalue > 0.01


def test_a_number_has_one_hash_whatever_its_type():
    forms = np.int8([0, 1]), np.uint64([0, 1]), np.float32([-0.0, 1]), np.array([False, True])
    assert len({tuple(plain_hashes([each], seed=0)) for each in forms}) == 1


def test_columns_of_every_kind_give_one_sample_however_the_rows_come():
    rows = np.arange(600)
    frame = pd.DataFrame(
        {
            "sex": pd.Categorical(np.where(rows % 3, "f", "m"), ["m", "unused", "f"]),
            "approved": rows % 2,
            "gappy": np.array([np.nan, np.inf, 0, 1, 2])[rows % 5],
            "day": np.datetime64("2020-01-01") + (rows % 2).astype("m8[D]"),
            "truth": np.array(["true", "false", None])[rows // 200],
            "mixed": np.where(rows < 500, "1", "n/k"),
            "raw": [b"a", b"b"] * 300,
            "name": [f"n{row % 40}" for row in rows],
        }
    )
    with (
        patch("fairgate.data.census.MOST_SPELLINGS", 20),
        patch("fairgate.data.dataset.MOST_SPELLINGS", 20),
    ):
        first = drawn(frame, 100)
        with in_parts(50), patch.object(lottery, "ROWS_A_BUCKET", 70):
            pd.testing.assert_frame_equal(first, drawn(frame[::-1], 100))
    assert len(first) == 100


@pytest.mark.parametrize("most", [1500, 10**6], ids=["sampled", "whole"])
@settings(max_examples=2, phases=[Phase.generate])
@given(seed=st.integers(0, 1000), part=st.integers(400, 2000), is_tied=st.booleans())
def test_parts_row_order_and_label_names_change_nothing(most, seed, part, is_tied):
    frame = causal_book(seed, 3001)
    frame = frame.round() if is_tied else frame
    frame["age"] = 40 + 9 * frame.savings + frame.weight
    frame.loc[:99, ["sex", "weight"]] = None, 0
    frame.loc[100:150, "sex"] = None
    other = frame.sample(frac=1, random_state=seed).replace({"female": "z", "office": "zz"})
    more = {"checks": CHECKS, "weight": "weight"}
    more["protected"] = {"sex": {}, "age": {"kind": "quantity"}}
    model = linear_model(frame[INPUTS])
    with sampling_beyond(most), patch("fairgate.proxies.flips._REFITS", 3):
        first = run(frame, None, model, **more)
        with in_parts(part), patch.object(lottery, "ROWS_A_BUCKET", part):
            assert_same_results(first, run(other, None, model, **more), {"z": "female"})
    gap, _, *others = first.checks
    assert bool(gap.drivers[0].rows_drawn) == (most < len(frame))
    assert {"rows_drawn" in each.findings[0].details for each in others} == {most < len(frame)}


def test_a_text_file_with_an_estimated_attribute_gives_one_sample_in_any_parts(tmp_path):
    frame = causal_book().assign(approved=np.arange(4000) % 2, area=np.arange(4000) % 70)
    frame["chance"] = np.where(frame.sex == "female", 0.8, 0.2)
    frame["rest"] = 1 - frame.chance
    frame.to_csv(tmp_path / "book.csv", index=False)
    protected = {"sex": {"probabilities": {"f": "chance", "m": "rest"}, "area": "area"}}
    listed = {"inputs": ["income", "job"]}
    more = {"protected": protected, "checks": {"by": PROXIES | listed, "in": FORBIDDEN | listed}}
    with sampling_beyond(1500):
        first = gate(tmp_path / "book.csv", **more)
        with in_parts(700):
            assert_same_results(first, gate(tmp_path / "book.csv", **more), {})
    assert finding(first).details["rows_drawn"] == 1500


@pytest.fixture
def large():
    """Twelve rows have a third label, and a sample takes a twentieth of the book."""
    frame = causal_book(rows=40_000)
    frame.loc[:11, "sex"] = "x"
    with sampling_beyond(2000):
        yield frame


def test_a_rare_label_is_flipped_to_and_its_dummy_is_found(large):
    large["flag"] = large.sex == "x"
    checks = {"flip": FLIP, "inputs": FORBIDDEN}
    result = run(large, None, lambda r: r.tenure - r.flag, ["tenure", "flag"], checks=checks)
    flip, inputs = (each.findings[0] for each in result.checks)
    assert (flip.value, flip.details["values_tried"]) == (0, 3)
    assert (inputs.value, inputs.rows) == (1, len(large))


def test_checks_of_every_row_share_one_draw_whatever_their_order(large):
    checks = {"by": PROXIES | {"sample": 1000}, "in": FORBIDDEN}
    with patch.object(drawing, "draw_tickets", wraps=drawing.draw_tickets) as draw:
        first, second = (
            run(large, None, lambda rows: rows.income, ["income"], checks=dict(order))
            for order in (checks.items(), reversed(checks.items()))
        )
    assert draw.call_count == 2
    assert first.checks[0].findings[0].details["rows_drawn"] == 1000
    assert_same_results(first, second, {})


def test_rare_labels_do_not_block_a_sound_book(large, monkeypatch):
    monkeypatch.setattr("fairgate.proxies.flips.FITTED_ROWS", 500)
    large.loc[12:14, "sex"] = "y"
    checks = {"flip": FLIP | {"causes": CAUSES, "epsilon": 100}, "in": FORBIDDEN, "by": PROXIES}
    result = run(large, None, lambda rows: rows.income, ["income"], checks=checks)
    assert [each.verdict for each in result.checks] == ["pass", "pass", "warn"]
    assert result.checks[2].findings[0].details["groups_too_small"] == 2


@pytest.mark.parametrize("noise", [0, 0.5])
def test_a_surcharge_on_a_few_very_old_people_is_found(large, noise):
    large["age"] = np.where(large.index < 15, 105, large.index % 60 + 18) + noise * large.tenure
    result = run(large, FLIP, lambda r: 0.5 - (r.age > 100), ["age"], protected={"age": {}})
    assert finding(result).value == 0


@pytest.mark.parametrize(("others", "verdict"), [(0, "inconclusive"), (1, "pass")])
def test_whether_an_attribute_varies_is_asked_of_every_row(large, others, verdict):
    large["sex"] = np.where(large.index < others, "male", "female")
    assert run(large, FORBIDDEN, lambda rows: rows.tenure, ["tenure"]).verdict == verdict


def test_a_small_segment_is_assessed_on_all_of_its_rows(large):
    large["branch"], large["approved"] = np.where(large.index % 50, "big", "small"), 1
    large["sex"] = large.sex.replace("x", "male")
    large.loc[(large.branch == "small") & (large.sex == "male"), "tenure"] += 4
    check = PROXIES | {"inputs": ["tenure"], "where": {"branch": "small"}}
    found = finding(gate(large, check))
    assert (found.verdict, found.rows) == ("fail", 800)


def test_a_small_group_gets_its_drivers(large):
    large["sex"] = np.where(large.index < 80, "x", "y")
    large.loc[:79, "savings"] -= 3
    result = run(large, FOUR_FIFTHS, lambda r: r.savings + r.tenure - r.savings.mean(), INPUTS)
    (drivers,) = result.checks[0].drivers
    assert (drivers.group, drivers.rows_drawn, drivers.inputs[0].input) == (["x"], 180, "savings")
    assert drivers.gap == pytest.approx(-3, abs=0.6)
