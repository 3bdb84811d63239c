import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy.stats import binom, norm
from sklearn.linear_model import LinearRegression

import fairgate
from fairgate.errors import PolicyError
from fairgate.report.html import render_html
from fairgate.summaries.hashing import row_hashes
from tests.books import SCORED, approvals, gate, policy, scored_book
from tests.dependent_books import PRICED, PROTECTED, priced_book
from tests.invariance import assert_same_findings, in_parts
from tests.sampled_books import assert_same_results, sampling_beyond

PRICES = {"metric": "worst_subgroup", "of": "mean_score_ratio", "max": 1.15}
IMPACT = {"metric": "worst_subgroup", "of": "disparate_impact_ratio", "min": 0.8}
BANDED = PROTECTED | {"age": {"bands": [35, 60]}}


def search(book, check=PRICES, protected=BANDED, **sections):
    return gate(book, check, protected=protected, **PRICED | sections)


def only(result):
    (found,) = result.checks[0].findings
    return found


def test_it_names_the_surcharged_subgroup_and_measures_it_on_half_the_rows():
    book = priced_book(rows=10_000)
    found = only(search(book))
    assert (found.verdict, found.by, found.group) == ("fail", ["sex", "age"], ["female", "<35"])
    assert found.low < 1.4 < found.high
    young_women = book[(book.sex == "female") & (book.age < 35)]
    assert found.rows == pytest.approx(len(young_women) / 2, rel=0.1)
    listed = found.details["subgroups"][0]
    means = book.groupby(["sex", np.digitize(book.age, [35, 60])]).price.mean()
    assert (listed["rows"], found.details["searched"]) == (len(young_women), 8 + 6 + 6 + 9)
    assert listed["value"] == pytest.approx(means.max() / means.min())


def test_a_book_at_parity_passes():
    assert search(priced_book(rows=10_000, surcharge=0)).verdict == "pass"


def test_depth_and_by_limit_the_search():
    book = priced_book(rows=10_000)
    assert only(search(book, PRICES | {"depth": 1})).by == ["age"]
    assert only(search(book, PRICES | {"by": [["sex", "region"]]})).group[0] == "female"


def test_a_quantity_with_no_bands_is_searched_in_fifths():
    found = only(search(priced_book(rows=10_000), protected=PROTECTED))
    assert (found.verdict, found.group[0]) == ("fail", "female")
    assert found.group[1] in ("<30", "<31")


def test_identical_rows_are_split_between_the_halves():
    found = only(gate(approvals(), IMPACT))
    assert (found.verdict, found.group) == ("fail", ["female"])
    assert 200 < found.rows < 300
    assert found.low < 0.5 < found.high


def test_a_pass_must_hold_for_the_subgroups_that_were_not_picked():
    book = approvals({"a": (8000, 10_000), "b": (7000, 10_000), "c": (150, 220)})
    results = [gate(book, IMPACT, statistics={"seed": seed}) for seed in range(8)]
    assert ["b"] in [only(each).group for each in results]
    assert {each.verdict for each in results} == {"inconclusive"}


def test_too_much_of_the_book_left_unsearched_does_not_pass():
    book = approvals({"a": (800, 1000), "b": (800, 1000), "c": (10, 150)})
    assert "too small to search hold 7.0%" in gate(book, IMPACT).checks[0].reason
    assert gate(book, IMPACT).verdict == "inconclusive"
    assert gate(book, IMPACT | {"min_rows": 100}).verdict == "fail"


def test_a_little_left_unsearched_warns():
    result = gate(approvals({"a": (1600, 2000), "b": (1600, 2000), "c": (120, 150)}), IMPACT)
    assert result.verdict == "warn"
    assert result.checks[0].findings[1].group == ["(too small to search)"]
    assert "Too small to search: 1 more" in render_html(result)


@pytest.mark.parametrize("groups", [{"a": (500, 900)}, {"a": (5, 9), "b": (5, 9)}])
def test_nothing_to_compare_does_not_pass(groups):
    assert gate(approvals(groups), IMPACT).verdict == "inconclusive"


def test_naming_a_reference_does_not_hide_harm_to_it():
    protected = {"sex": {"reference": "female"}}
    assert gate(approvals(), IMPACT, protected=protected).verdict == "fail"
    assert gate(approvals(), IMPACT | {"one_way": "by law"}, protected=protected).verdict == "pass"


def test_weights_are_honoured():
    book = approvals({"a": (1000, 2000), "b": (1000, 2000)})
    book["weight"] = np.where((book.sex == "b") & (book.approved == 0), 3, 1)
    found = only(gate(book, IMPACT, weight="weight"))
    assert found.verdict == "fail"
    assert found.details["subgroups"][0]["value"] == pytest.approx(0.5)


@pytest.mark.parametrize(
    "check",
    [
        {"of": "equalized_odds_difference"},
        {"of": "sufficiency_ratio"},
        {"of": "calibration_ratio"},
        {"of": "adjusted_difference", "options": {"controls": ["income"]}},
    ],
    ids=lambda check: check["of"],
)
def test_it_searches_other_metrics(check):
    book = scored_book(rows=20_000)
    harmed = (book.sex == "female") & (book.region == "west")
    book.loc[harmed, "score"] **= 0.6
    check = {"metric": "worst_subgroup", "within": 0.1} | check
    result = gate(book, check, protected={"sex": {}, "region": {}}, **SCORED)
    assert result.verdict == "fail"
    assert result.checks[0].findings[0].group == ["female", "west"]
    assert "subgroups searched" in render_html(result)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"of": "auc"}, "'auc' is no metric that compares groups"),
        ({"of": "worst_subgroup"}, "no metric that compares groups"),
        ({"of": "adjusted_difference"}, "'controls' is missing"),
        ({"of": "mean_score_ratio", "max": 1.2}, "needs a score"),
        ({"of": "denial_odds_ratio"}, "leaves that side open"),
    ],
)
def test_the_searched_metric_is_linted(change, words):
    with pytest.raises(PolicyError, match=words):
        gate(approvals(), IMPACT | change)


@settings(max_examples=6)
@given(st.integers(0, 10_000))
def test_row_order_and_label_names_change_nothing(seed):
    book = priced_book(seed, rows=4001)
    changed = book.replace({"sex": {"female": "woman"}}).sample(frac=1, random_state=seed)
    assert_same_findings(search(book), search(changed), {"woman": "female"})


@pytest.mark.parametrize("most", [1000, 2500, 10**6], ids=["unsplit", "segment", "whole"])
@settings(max_examples=2, phases=[Phase.generate])
@given(seed=st.integers(0, 1000), part=st.integers(700, 3000), is_tied=st.booleans())
def test_parts_change_nothing(most, seed, part, is_tied):
    book = priced_book(seed, rows=6001)
    book = book.round({"price": 1}) if is_tied else book
    book["channel"] = np.where(book.index % 3, "agent", "web")
    check = PRICES | {"where": {"channel": "web"}, "by": [["sex", "age"]], "min_rows": 100}
    changed = book.replace({"sex": {"female": "woman"}}).sample(frac=1, random_state=seed)
    with sampling_beyond(most):
        first = search(book, check, PROTECTED)
        with in_parts(part):
            assert_same_results(first, search(changed, check, PROTECTED), {"woman": "female"})
    assert ("pairs_allowed_for" in only(first).details) == (most == 1000)


def test_rows_too_many_to_hold_all_measure_the_worst_with_every_pair_allowed_for():
    book = approvals({"a": (1600, 2000), "b": (1500, 2000), "c": (1000, 2000)})
    with sampling_beyond(1000):
        result = gate(book, IMPACT)
    found = only(result)
    assert (found.verdict, found.group, found.rows) == ("fail", ["c"], 2000)
    assert found.details["pairs_allowed_for"] == 6
    error = np.sqrt(1 / 1000 + 1 / 1600 - 2 / 2000)
    assert found.high == pytest.approx(0.625 * np.exp(norm.isf(0.025 / 6) * error), abs=0.001)
    assert "played no part" not in render_html(result)


def test_without_a_split_a_small_groups_breach_is_not_lost_behind_a_large_groups_gap():
    book = approvals({"a": (40_000, 50_000), "b": (33_000, 50_000), "c": (116, 200)})
    with sampling_beyond(1000):
        found = only(gate(book, IMPACT))
    assert (found.verdict, found.group) == ("fail", ["c"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lowest", "least", "mistake"), [(0.8, 0.9999, "fail"), (0.64, 0.801, "pass")]
)
def test_without_a_split_mistakes_are_as_rare_as_promised(lowest, least, mistake):
    """At parity the worst of many looks harmed, and one that is harmed may look well."""
    chances = [0.8] * 19 + [lowest]
    books = (
        approvals({f"g{at}": (approved, 400) for at, approved in enumerate(counts)})
        for counts in np.random.default_rng(0).binomial(400, chances, (200, 20))
    )
    with sampling_beyond(1000):
        verdicts = [gate(book, IMPACT | {"min": least}).verdict for book in books]
    assert verdicts.count(mistake) <= binom.ppf(0.95, len(verdicts), 0.025)


def test_hashes_are_even_and_follow_the_seed():
    columns = [np.repeat([0.0, -0.0, 1, np.nan], 2500), np.tile([True, False], 5000)]
    first, second = (row_hashes(columns, seed) for seed in (0, 10**30))
    assert len(set(first)) == len(first)
    for bits in (first % 2, first >> 63, (first ^ second) % 2):
        assert bits.reshape(4, -1).mean(axis=1) == pytest.approx([0.5] * 4, abs=0.04)


def heat_map(result):
    (table,) = re.findall(r'<table class="heat-map".*?</table>', render_html(result), re.DOTALL)
    rows = (re.findall(r"<t[hd][ >].*?</t[hd]>", row, re.DOTALL) for row in table.split("<tr>")[1:])
    return [[" ".join(re.sub("<[^>]*>", " ", cell).split()) for cell in row] for row in rows]


def test_the_heat_map_gives_each_cell_in_words_and_keeps_labels_as_text():
    book = priced_book(rows=10_000).replace({"sex": {"male": "m<b>"}})
    protected = {"sex": {"reference": "female"}, "age": {"bands": [35, 60], "reference": "35-<60"}}
    check = {"metric": "mean_score_ratio", "within": 0.15, "by": ["sex", ["sex", "age"]]}
    header, women, men = heat_map(search(book, check, protected))
    assert header == ["", "&lt;35", "35-&lt;60", "60+"]
    assert re.fullmatch(r"female\|1\.[34]\d* ✕ fail\|reference\|\S+ ✓ pass", "|".join(women))
    assert men[0] == "m&lt;b&gt;"


def miscalibrated(factor, model=None, **statistics):
    """Of six subgroups, one has `factor` times the defaults that its scores imply."""
    random, rows = np.random.default_rng(0), 40_000
    book = pd.DataFrame(
        {"sex": random.choice(["f", "m"], rows), "area": random.choice(list("abc"), rows)}
    )
    book["score"] = random.uniform(0.05, 0.3, rows)
    risk = book.score * np.where((book.sex == "f") & (book.area == "c"), factor, 1)
    book["default"] = (random.random(rows) < risk).astype(int)
    check = {"metric": "worst_subgroup", "of": "calibration_ratio", "within": 0.2}
    sections = {
        "score": {"higher_is": "worse"} | ({} if model else {"column": "score"}),
        "decision": None,
        "outcome": {"column": "default", "favourable": 0},
        "protected": {"sex": {}, "area": {}},
        "statistics": statistics,
    }
    return fairgate.check(policy(checks={"worst": check}, **sections), data=book, model=model)


@pytest.mark.parametrize("most", [1000, 100_000])
@pytest.mark.parametrize("factor", [0.6, 1.5])
def test_a_subgroup_miscalibrated_on_either_side_fails_even_on_the_estimate(factor, most):
    with sampling_beyond(most):
        found = only(miscalibrated(factor, when_uncertain="use_estimate"))
    assert (found.verdict, found.group) == ("fail", ["f", "c"])


def test_a_calibrated_book_passes_on_both_sides():
    assert miscalibrated(1).verdict == "pass"


def test_a_models_miscalibrated_intersection_fails_though_it_has_no_reference_to_explain_it_by():
    model = LinearRegression().fit(pd.DataFrame({"score": [0.0, 1.0]}), [0, 1])
    (check,) = miscalibrated(0.6, model).checks
    assert (check.verdict, check.drivers) == ("fail", [])
