"""The pricing metrics against published figures and other implementations."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import chi2
from sklearn.metrics import mean_tweedie_deviance
from statsmodels.stats.contingency_tables import StratifiedTable

from tests.books import SCORED, gate, scored_book
from tests.pricing_books import SUFFICIENCY, motor_book, overall, priced
from tests.simulation.pricing import lorenz_gini

CALIBRATION = {"metric": "calibration_ratio", "within": 0.15}
SEPARATION = {"metric": "separation_ratio", "within": 0.15}
PURE = {"column": "risk", "higher_is": "worse", "basis": "rate"}


@pytest.mark.parametrize(
    ("model", "ratio", "raw", "mean_ratio", "deviance", "verdicts"),
    [
        ("blind", (0.746, 0.708, 0.787), (1.080581, 0.810634), 0.982400, 0.581802, "fail pass"),
        ("aware", (0.958, 0.905, 1.015), (0.996117, 0.963413), 0.761997, 0.570012, "pass fail"),
    ],
)
def test_french_motor_figures(real_data, model, ratio, raw, mean_ratio, deviance, verdicts):
    result = priced(
        real_data / "fremtpl2_scored.parquet",
        score={"column": model, "higher_is": "worse", "basis": "rate"},
        exposure="exposure",
        protected={"vehicle_age": {"bands": [10], "reference": "<10"}},
        checks={
            "sufficiency": SUFFICIENCY,
            "parity": {"metric": "mean_score_ratio", "within": 0.15},
            "calibration": CALIBRATION | {"absolute": True},
            "deviance": {"metric": "deviance", "max": 1},
        },
    )
    sufficiency, parity, calibration, loss = result.checks
    found = overall(result, "10+")
    assert (found.value, found.low, found.high) == pytest.approx(ratio, abs=0.003)
    assert [each.value for each in calibration.findings] == pytest.approx(raw, abs=1e-6)
    assert parity.findings[0].value == pytest.approx(mean_ratio, abs=1e-6)
    assert loss.findings[0].value == pytest.approx(deviance, abs=1e-6)
    assert [sufficiency.verdict, parity.verdict] == verdicts.split()


def test_sufficiency_agrees_with_a_poisson_glm_on_a_spline_of_the_price():
    book = motor_book()
    book["price"] *= np.where(book.sex == "female", 1.04, 1)
    formula = "claims ~ bs(np.log(price), df=6) + I(1.0 * (sex == 'female'))"
    fitted = smf.poisson(formula, book, exposure=book.years).fit(disp=False)
    found = overall(priced(book), "female")
    expected = np.exp([fitted.params.iloc[-1], *fitted.conf_int().iloc[-1]])
    assert [found.value, found.low, found.high] == pytest.approx(expected, abs=0.004)
    assert np.log(found.details["p_value"]) == pytest.approx(np.log(fitted.pvalues.iloc[-1]), 0.15)
    group, reference = (found.details[side]["matched_outcome"] for side in ("group", "reference"))
    assert found.value == pytest.approx(group / reference)


def test_sufficiency_of_a_graded_score_is_the_mantel_haenszel_risk_ratio():
    book = scored_book(rows=8000)
    book["score"] = pd.qcut(book.score, 8, labels=False) + 1
    tables = [pd.crosstab(rows.sex, -rows.default).to_numpy() for _, rows in book.groupby("score")]
    sections = SCORED | {"decision": None, "protected": {"sex": {"reference": "male"}}}
    found = overall(gate(book, SUFFICIENCY, **sections), "female")
    assert found.value == pytest.approx(StratifiedTable(tables).riskratio_pooled)


@pytest.mark.parametrize(
    ("rescale", "higher_is"),
    [
        (lambda p: 1 - p, "better"),
        (lambda p: 600 - 50 * np.log(p / (1 - p)), "better"),
        (lambda p: np.log(p / (1 - p)), "worse"),
    ],
)
def test_sufficiency_is_the_same_for_probabilities_points_and_logits(rescale, higher_is):
    book, sections = scored_book(rows=20_000), SCORED | {"decision": None}
    sections["protected"] = {"sex": {"reference": "male"}}
    book["score"] = np.where(book.sex == "female", book.score**0.75, book.score).clip(0.001, 0.999)
    plain = overall(gate(book, SUFFICIENCY, **sections), "female")
    sections["score"] = {"column": "score", "higher_is": higher_is}
    other = overall(gate(book.assign(score=rescale(book.score)), SUFFICIENCY, **sections), "female")
    assert (plain.verdict, other.verdict) == ("fail", "fail")
    assert other.value == pytest.approx(plain.value, abs=0.003)


def test_calibration_is_actual_over_expected_with_a_poisson_interval():
    book = motor_book(rows=4000)
    women = book[book.sex == "female"]
    actual, expected = women.claims.sum(), women.risk @ women.years
    raw = overall(priced(book, CALIBRATION | {"absolute": True}, score=PURE), "female")
    exact = chi2.ppf([0.025, 0.975], [2 * actual, 2 * actual + 2]) / 2 / expected
    assert raw.value == pytest.approx(actual / expected)
    assert [raw.low, raw.high] == pytest.approx(exact, abs=0.012)
    relative = overall(priced(book, CALIBRATION, score=PURE), "female")
    assert relative.value == pytest.approx(raw.value * (book.risk @ book.years) / book.claims.sum())
    assert [relative.details[key] for key in ("absolute", "relative")] == pytest.approx(
        [raw.value, relative.value]
    )


def test_separation_compares_mean_prices_within_each_class_of_outcome():
    book = motor_book()
    found = overall(priced(book, SEPARATION, outcome={"column": "cost"}), "female")
    median = book.cost[book.cost > 0].median()
    classes = pd.cut(book.cost, [-1, 0, median, np.inf], labels=["no", "small", "large"])
    sums = book.assign(paid=book.price * book.years).groupby([classes, "sex"], observed=True)
    means = (sums.paid.sum() / sums.years.sum()).unstack()
    expected = {f"{name}_claims": ratio for name, ratio in (means.female / means.male).items()}
    assert {name: part["value"] for name, part in found.details.items()} == pytest.approx(expected)
    assert found.verdict == "fail"


@pytest.mark.parametrize(
    ("options", "power"),
    [({}, 1), ({"family": "gamma"}, 2), ({"family": "tweedie", "power": 1.7}, 1.7)],
)
def test_deviance_matches_scikit_learn(options, power):
    book = motor_book(rows=5000)
    book = book[book.claims > 0] if power == 2 else book
    found = overall(priced(book, {"metric": "deviance", "max": 9, **options}, weight="weight"))
    expected = mean_tweedie_deviance(
        book.claims / book.years, book.price, sample_weight=book.years * book.weight, power=power
    )
    assert found.value == pytest.approx(expected)


@pytest.mark.parametrize("column", ["claims", "cost"])
def test_gini_of_a_price_is_that_of_its_lorenz_curve(column):
    book = motor_book(rows=5000)
    check = {"metric": "gini", "min": 0.1}
    found = overall(priced(book, check, outcome={"column": column}, weight="weight"))
    weighted = (book[name] * book.weight for name in (column, "years"))
    assert found.value == pytest.approx(lorenz_gini(book.price, *weighted))
