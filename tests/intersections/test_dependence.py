from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import chi2_contingency

from fairgate.errors import DataError, PolicyError
from fairgate.summaries import summaries
from tests.books import gate
from tests.dependent_books import (
    EVERYTHING,
    PRICED,
    PROTECTED,
    by_definition,
    measure,
    points,
    priced_book,
)
from tests.invariance import assert_same_findings

METRICS = ["ccdcov", "distance_correlation", "js_divergence"]
each_metric = pytest.mark.parametrize("metric", METRICS)


def expected(book, coordinates):
    price = book[["price"]].to_numpy()
    return by_definition(cdist(price, price), cdist(coordinates, coordinates))


def test_compas_gives_the_values_of_dcor(real_data):
    book = pd.read_csv(real_data / "compas.csv").rename(columns={"decile_score": "price"})
    protected = {"race": {}, "sex": {}, "age": {}}
    joint, scaled = (measure(book, name, [list(protected)], protected) for name in METRICS[:2])
    figures = [*joint.details["marginal"].values(), joint.details["eta"], joint.details["jdcov"]]
    assert [joint.value, scaled.value, *figures] == pytest.approx(
        [
            *(0.06827928663, 0.29072960116),
            *(0.06913703866, 0.00219945287, 0.03304590703, -0.03610311194, 0.10636344617),
        ],
        abs=1e-10,
    )


@pytest.mark.slow
@pytest.mark.parametrize("by", [["sex"], ["age"], ["income"], *EVERYTHING])
def test_both_distance_metrics_match_dcor_with_ties(by):
    import dcor

    book = priced_book(rows=2600)
    book["income"] = book.price + np.random.default_rng(0).random(len(book)).round(5)
    price, coordinates = book[["price"]].to_numpy(), points(book, by)
    joint, scaled = (measure(book, m, [by], PROTECTED | {"income": {}}) for m in METRICS[:2])
    assert joint.value == pytest.approx(dcor.u_distance_covariance_sqr(price, coordinates), 1e-9)
    assert scaled.value**2 == pytest.approx(
        dcor.u_distance_correlation_sqr(price, coordinates), 1e-9
    )


@pytest.mark.parametrize("age", [{}, {"bands": [25, 60]}])
def test_ccdcov_uses_the_numbers_whether_or_not_they_have_bands(age):
    book = priced_book()
    found = measure(book, "ccdcov", protected=PROTECTED | {"age": age})
    assert found.value == pytest.approx(expected(book, points(book, *EVERYTHING)), rel=1e-9)


def test_ordered_labels_are_evenly_spaced():
    book, order = priced_book(), ["young", "middle", "absent", "old"]
    book["rank"] = np.select([book.age < 30, book.age < 60], [0, 1], 3)
    book["stage"] = np.array(order)[book["rank"]]
    found = measure(book, "ccdcov", [["sex", "stage"]], {"sex": {}, "stage": {"ordered": order}})
    assert found.value == pytest.approx(expected(book, points(book, ["sex", "rank"])), rel=1e-9)


def test_ordered_groups_are_reported_in_their_order():
    order = ["west", "east", "north"]
    check, protected = {"metric": "mean_score_ratio", "within": 0.2}, {"ordered": order}
    result = gate(
        priced_book(), check, protected={"region": protected | {"reference": "east"}}, **PRICED
    )
    assert [each.group for each in result.checks[0].findings] == [["west"], ["north"]]


@pytest.mark.parametrize(
    ("region", "error", "words"),
    [
        ({"ordered": ["east", "nrth", "west"]}, DataError, "`ordered` does not list"),
        ({"ordered": ["east", "East"]}, PolicyError, "each label once"),
        ({"ordered": ["east", "west"], "bands": [1]}, PolicyError, "is for labels"),
    ],
)
def test_a_wrong_order_is_refused(region, error, words):
    with pytest.raises(error, match=words):
        measure(priced_book(), "ccdcov", protected=PROTECTED | {"region": region})


def test_a_quantity_with_no_bands_is_still_refused_by_metrics_of_groups():
    checks = {
        "first": {"metric": "js_divergence", "by": "age", "max": 0.1},
        "second": {"metric": "mean_score_ratio", "by": "age", "within": 0.1},
    }
    with pytest.raises(DataError, match="'age' is a quantity"):
        gate(priced_book(), checks=checks, protected=PROTECTED, **PRICED)


def test_a_blank_number_is_at_distance_one_from_both_ends():
    book = priced_book()
    age, blank = points(book, ["age"])[:, 0], book.age.between(30, 36)
    coordinates = np.column_stack([np.where(blank, 0.5, age), blank * np.sqrt(0.75)])
    found = measure(book.assign(age=book.age.mask(blank)), "ccdcov", ["age"])
    assert found.value == pytest.approx(expected(book, coordinates), rel=1e-9)


def test_rows_that_are_excluded_or_outside_the_segment_do_not_count():
    book = priced_book(rows=1500)
    book["age"] = book.age.mask(book.index % 7 == 0)
    protected, where = {"age": {"missing": "exclude"}}, {"where": {"region": "east"}}
    found = measure(book, "ccdcov", ["age"], protected, where)
    kept = book[book.region == "east"].dropna()
    assert found.rows == len(kept)
    assert found.value == pytest.approx(expected(kept, points(kept, ["age"])), rel=1e-9)


def test_a_grid_keeps_the_exact_value_within_its_bound():
    book = priced_book(rows=2500)
    book["age"] += np.random.default_rng(0).random(len(book))
    found, exact = measure(book, "ccdcov"), expected(book, points(book, *EVERYTHING))
    assert 0 < abs(found.value - exact) < found.details["rounding_bound"]
    assert found.high - found.value > found.details["rounding_bound"]
    assert "rounding" in found.reason


def test_labels_by_years_of_age_are_exact_however_many_combinations_they_make():
    book = priced_book(rows=2800).assign(region=lambda book: "r" + (book.index % 60).astype(str))
    assert len(book.drop_duplicates(*EVERYTHING)) > 2000
    found = measure(book, "ccdcov")
    assert found.details["rounding_bound"] == 0
    assert found.value == pytest.approx(expected(book, points(book, *EVERYTHING)), rel=1e-9)


def test_too_many_combinations_of_labels_are_refused():
    book = priced_book(rows=2500).assign(region=lambda book: "r" + book.index.astype(str))
    with pytest.raises(DataError, match="over 2,000 combinations"):
        measure(book, "ccdcov")


@pytest.mark.parametrize("unknown", [1, 600])
def test_extreme_numbers_cannot_hide_dependence(unknown):
    book = priced_book(rows=20_000, surcharge=0)
    book["price"] += 0.3 * (book.age < 35)
    assert measure(book, "distance_correlation").verdict == "fail"
    book.loc[: unknown - 1, "age"] = 999
    found = measure(book, "distance_correlation")
    assert (found.verdict, found.high < 0.1) == ("inconclusive", True)
    assert "extreme values of age" in found.reason


@each_metric
@pytest.mark.parametrize("column", ["price", "sex"])
def test_a_constant_does_not_pass(metric, column):
    assert measure(priced_book().assign(**{column: 1}), metric, ["sex"]).verdict == "inconclusive"


@each_metric
@pytest.mark.parametrize("rows", [1, 3, 12, 25])
def test_a_handful_of_rows_does_not_pass(metric, rows):
    check = {"metric": metric, "by": EVERYTHING, "max": 0.9}
    protected = PROTECTED | {"age": {"kind": "quantity"}}
    assert not gate(priced_book(rows=rows), check, protected=protected, **PRICED).passed


@each_metric
def test_a_label_for_each_row_does_not_pass(metric):
    book = priced_book().assign(region=lambda book: "r" + book.index.astype(str))
    assert measure(book, metric, ["region"]).verdict == "inconclusive"


@pytest.mark.parametrize("metric", METRICS[:2])
def test_distance_metrics_refuse_weights_by_name(metric):
    with pytest.raises(PolicyError, match=f"{metric} does not take `weight`"):
        measure(priced_book(), metric, weight="age")


@pytest.mark.parametrize("weight", [None, "age"])
def test_js_divergence_is_the_mutual_information_less_its_bias(weight):
    book = priced_book(rows=3000).assign(price=lambda book: book.price.clip(0.7, 1.5))
    found = measure(book, "js_divergence", [["sex", "region"]], weight=weight)
    weights = book[weight] if weight else np.ones(len(book))
    counts = pd.crosstab([book.sex, book.region], book.price, weights, aggfunc="sum")
    test = chi2_contingency(counts, lambda_="log-likelihood")
    assert found.details["uncorrected"] == pytest.approx(test.statistic / (2 * weights.sum()))
    effective_rows = weights.sum() ** 2 / (weights**2).sum()
    assert found.details["bias"] == pytest.approx(test.dof / (2 * effective_rows), rel=0.02)
    assert found.value == pytest.approx(found.details["uncorrected"] - found.details["bias"])


def test_js_divergence_gives_each_pair_of_attributes():
    book = priced_book(rows=3000)
    pairs = measure(book, "js_divergence").details["pairs"]
    assert list(pairs) == ["sex and region", "sex and age", "region and age"]
    assert pairs["sex and age"] == measure(book, "js_divergence", [["sex", "age"]]).value


@settings(max_examples=6)
@given(st.integers(0, 10_000), st.permutations(["NA", "z z", "01000"]), st.integers(50, 700))
def test_row_order_label_names_and_batch_size_change_nothing(seed, names, batch):
    checks = {name: {"metric": name, "by": [*EVERYTHING, "age"], "max": 0.1} for name in METRICS}
    book, new = priced_book(seed), dict(zip(["east", "north", "west"], names, strict=True))
    changed = book.assign(region=book.region.map(new)).sample(frac=1, random_state=seed)
    first = gate(book, checks=checks, protected=PROTECTED, **PRICED)
    with patch.object(summaries, "BATCH_ROWS", batch):
        assert_same_findings(first, gate(changed, checks=checks, protected=PROTECTED, **PRICED))
