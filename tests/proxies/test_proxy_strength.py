import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import mutual_info_score, r2_score, roc_auc_score

from fairgate.errors import PolicyError
from tests.books import finding, gate

NOISE = [f"noise{number}" for number in range(8)]


def noisy_book(seed=0, rows=6000):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 10)), columns=["a", "b", *NOISE])
    frame["postcode"] = [f"P{code}" for code in random.integers(0, 2000, rows)]
    frame["luck"] = random.random(rows)
    return frame.assign(approved=np.arange(rows) % 2, sex=random.choice(["f", "m"], rows))


def planted(frame, chance):
    return frame.assign(sex=np.where(frame.luck < chance, "f", "m"))


def screen(frame, inputs, protected=None, **options):
    check = {"metric": "proxy_strength", "inputs": inputs, "max": 0.15} | options
    return finding(gate(frame, check, protected=protected or {"sex": {}}))


def test_a_proxy_that_no_straight_line_shows_is_found_and_its_figures_are_the_true_ones():
    frame = noisy_book(rows=20_000)
    chance = np.where(frame.a.abs() > 0.674, 0.85, 0.15)
    frame = planted(frame, chance)
    is_f = frame.sex == "f"
    assert abs(np.corrcoef(frame.a, is_f)[0, 1]) < 0.03
    found = screen(frame, ["a", *NOISE], together=False)
    strongest = found.details["alone"][0]
    assert (found.verdict, strongest["input"]) == ("fail", "a")
    assert found.value == pytest.approx(r2_score(is_f, chance), abs=0.01)
    assert strongest["auc"] == pytest.approx(roc_auc_score(is_f, chance), abs=0.01)
    information = mutual_info_score(is_f, chance > 0.5)
    assert strongest["mutual_information"] == pytest.approx(information, abs=0.01)


def test_a_proxy_made_of_two_inputs_is_found_though_neither_shows_alone():
    frame = noisy_book()
    frame = planted(frame, np.where(frame.a * frame.b > 0, 0.9, 0.1))
    found = screen(frame, ["a", "b", *NOISE])
    assert found.verdict == "fail"
    assert found.details["together"]["r_squared"] > 0.5
    assert found.details["alone"][0]["r_squared"] < 0.01


@pytest.mark.parametrize("as_numbers", [False, True])
def test_a_postcode_with_2000_levels_is_a_proxy_only_if_it_truly_is_one(as_numbers):
    frame = noisy_book()
    codes = frame.postcode.str[1:].astype(int)
    frame["postcode"] = codes if as_numbers else frame.postcode
    random = screen(frame, ["postcode", "a"])
    assert (random.verdict, random.value) == ("pass", pytest.approx(0, abs=0.005))
    real = screen(planted(frame, np.where(codes % 2, 0.85, 0.15)), ["postcode", "a"])
    assert real.verdict == "fail"
    assert real.low < 0.49 < real.high


def test_a_small_group_that_is_given_away_is_not_averaged_out():
    frame = noisy_book()
    frame.loc[frame.a > 2.2, "sex"] = "x"
    found = screen(frame, ["a", "b"])
    assert (found.verdict, found.details["alone"][0]["group"]) == ("fail", ["x"])


def test_groups_too_small_to_screen_do_not_pass():
    frame = noisy_book(rows=1000)
    frame.loc[:99, "sex"] = [f"x{row % 5}" for row in range(100)]
    assert screen(frame, ["a"]).verdict == "inconclusive"


def test_weights_count():
    frame = noisy_book()
    chance = np.where(frame.b > 1, np.where(frame.a > 0, 0.95, 0.05), 0.5)
    frame = planted(frame, chance).assign(weight=np.where(frame.b > 1, 10, 1))
    check = {"metric": "proxy_strength", "inputs": "a", "max": 0.15}
    assert gate(frame, check).passed
    assert gate(frame, check, weight="weight").verdict == "fail"


def test_a_quantity_needs_no_bands_and_a_permitted_one_is_no_proxy_for_itself():
    frame = noisy_book()
    frame["age"] = (45 + 6 * (frame.a + frame.b)).round()
    found = screen(frame, ["age", "a"], {"age": {"permitted_input": "actuarial factor"}})
    assert found.details["permitted_inputs"] == ["age"]
    assert found.value == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("through", ["group", "estimate"])
def test_the_range_for_probabilities_covers_the_true_strength(through):
    frame = noisy_book(rows=20_000)
    frame["share"] = expit(3 * frame.b)
    member = frame.luck < frame.share
    frame["clue"] = frame.a + 2 * (member if through == "group" else frame.share)
    truth = screen(planted(frame, frame.share), ["clue"]).value
    found = screen(frame, ["clue"], {"origin": {"probabilities": {"minority": "share"}}}, max=0.9)
    assert found.verdict == "warn"
    assert found.low < truth < found.high
    assert abs(found.value - truth) > 0.1


@pytest.mark.parametrize(
    "guess",
    [
        {"label_accuracy": [0.6, 0.7], "reference": "m"},
        {"confusion": {"f": {"f": 0.6, "m": 0.4}, "m": {"f": 0.1, "m": 0.9}}},
    ],
)
def test_a_guessed_label_does_not_hide_a_strong_proxy(guess):
    frame = noisy_book(rows=20_000)
    frame["clue"] = frame.a + 2 * (member := frame.b > 0.8416)
    truth = screen(planted(frame, member), ["clue"]).value
    found = screen(planted(frame, np.where(member, 0.6, 0.1)), ["clue"], {"sex": guess}, max=0.25)
    assert found.value < 0.25 < truth < found.high < truth + 0.15
    assert found.verdict == "inconclusive"


def test_no_inputs_is_an_error():
    with pytest.raises(PolicyError, match="there is no model"):
        gate(noisy_book(), {"metric": "proxy_strength", "max": 0.1})


def test_an_areas_decimal_figure_is_a_proxy_only_if_the_area_is():
    frame = noisy_book()
    codes = frame.postcode.str[1:].astype(int)
    frame["latitude"] = np.random.default_rng(1).uniform(50, 55, 2000)[codes]
    assert screen(frame, ["latitude"]).verdict == "pass"
    assert screen(planted(frame, np.where(codes % 2, 0.85, 0.15)), ["latitude"]).verdict == "fail"


@pytest.mark.parametrize("start", [0, 20_010, 49_900])
def test_a_narrow_range_that_holds_a_small_group_is_found(start):
    frame = noisy_book(rows=50_000)
    frame = planted(frame, frame.a.rank().between(start + 1, start + 100))
    found = screen(frame, ["a"])
    assert found.verdict == "fail"
    assert found.value > 0.7


@pytest.mark.parametrize(("rows", "sample"), [(25, 50_000), (1, 1000)])
def test_a_group_too_small_to_screen_warns_even_if_the_sample_misses_it(rows, sample):
    frame = noisy_book(rows=20_000)
    frame.loc[: rows - 1, "sex"] = "x"
    found = screen(frame, ["a"], sample=sample)
    assert (found.verdict, found.details["groups_too_small"]) == ("warn", 1)


def test_a_finer_form_of_a_permitted_attribute_is_permitted_too():
    frame = noisy_book()
    frame["months"] = (540 + 100 * frame.a).round()
    protected = {"age": {"bands": [40, 50], "permitted_input": "actuarial factor"}}
    found = screen(frame.assign(age=frame.months // 12), ["months", "b"], protected)
    assert (found.verdict, found.details["permitted_inputs"]) == ("pass", ["months"])
