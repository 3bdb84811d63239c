import hashlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy
from statsmodels.stats.proportion import proportion_confint

from fairgate import DataError, PolicyError
from fairgate.metrics.stability import _Stability
from fairgate.summaries import summaries
from tests.books import ROOT, SCORED, approvals, finding, gate, scored_book
from tests.invariance import assert_same_findings

SHARE = {"metric": "representation", "min": 0.2}
CENSUS = SHARE | {"min": 0.8, "expected": {"sex": {"Female": 0.5, "male": 0.5}}}


def sized(**rows):
    return approvals({name: (size // 2, size) for name, size in rows.items()})


def test_a_share_has_wilsons_interval():
    women = finding(gate(sized(male=900, female=100), SHARE), "female")
    assert (women.value, women.verdict) == (0.1, "fail")
    assert (women.low, women.high) == pytest.approx(proportion_confint(100, 1000, method="wilson"))


def test_a_share_is_weighted_and_held_against_the_expected_one():
    book = sized(male=3000, female=1000).assign(size=lambda b: 1 + 2 * (b.sex == "female"))
    assert finding(gate(book, CENSUS), "Female").value == 0.5
    weighted = gate(book, CENSUS, weight="size")
    assert (finding(weighted, "Female").value, weighted.verdict) == (1, "pass")


@pytest.mark.parametrize("women", [0, 3, 9])
def test_a_group_that_is_all_but_missing_fails_without_its_count(women):
    found = finding(gate(sized(male=1000 - women, female=women), CENSUS), "Female")
    assert (found.verdict, found.value, found.details) == ("fail", 0, {"expected": 0.5})
    assert found.high > 9 / 500


def test_blanks_count_against_the_groups_that_are_stated():
    book = sized(male=500, female=500, blank=1000).replace("blank", None)
    assert gate(book, CENSUS).verdict == "fail"
    assert gate(book, CENSUS, protected={"sex": {"missing": "exclude"}}).verdict == "pass"


@pytest.mark.parametrize("check", [SHARE, CENSUS])
def test_one_group_or_other_labels_do_not_pass(check):
    assert gate(sized(m=1000), check).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("expected", "message"),
    [
        ({"sex": {"female": 0.1, "male": 0.1}}, "add up to 0.2"),
        ({"sex": {"male": 0.5, "Male": 0.5}}, "given twice"),
        ({"gender": {"female": 0.5, "male": 0.5}}, "no shares for sex"),
    ],
)
def test_expected_shares_that_do_not_fit_are_refused(expected, message):
    with pytest.raises(PolicyError, match=message):
        gate(approvals(), CENSUS | {"expected": expected})


@pytest.fixture(scope="module")
def drift(tmp_path_factory):
    def drift(now, then, sections=SCORED, **options):
        path = tmp_path_factory.mktemp("drift") / "then.parquet"
        then.to_parquet(path)
        check = {"metric": "population_stability", "baseline": path, "max": 0.1}
        return gate(now, check | options, **sections)

    return drift


def psi(now, then):
    return entropy(now, then) + entropy(then, now)


def test_the_index_is_the_symmetric_divergence_over_the_baselines_deciles(drift):
    then, now = scored_book(0), scored_book(1).assign(income=lambda b: b.income + 0.6)
    edges = [-np.inf, *then.income.quantile(np.arange(1, 10) / 10), np.inf]
    edges[1:-1] = [then.income[then.income <= edge].max() for edge in edges[1:-1]]
    counts = [pd.cut(each.income, edges).value_counts(sort=False) for each in (now, then)]
    found = finding(drift(now, then[["income"]], column="income"))
    assert (found.value, found.verdict) == (pytest.approx(psi(*counts)), "fail")


def test_labels_are_matched_and_weighted(drift):
    then, now = scored_book(0), scored_book(1)
    counts = [each.groupby("region").weight.sum() for each in (now, then)]
    now["region"] = now.region.str.upper()
    result = drift(now, then, SCORED | {"weight": "weight"}, column="region")
    assert (finding(result).value, result.verdict) == (pytest.approx(psi(*counts)), "pass")


@pytest.mark.parametrize("now", [0.0, 2.0, np.nan])
def test_a_move_away_from_a_value_that_fills_the_baseline_is_seen(drift, now):
    book = scored_book().assign(x=np.where(np.arange(2000) < 600, now, 1))
    assert drift(book, scored_book().assign(x=1), column="x").verdict == "fail"


def test_each_group_and_segment_is_compared_with_its_own_baseline(drift):
    then, now = scored_book(0, 6000), scored_book(1, 6000)
    now.loc[now.sex == "female", "score"] **= 0.7
    result = drift(now, then, by="sex")
    assert [each.verdict for each in result.checks[0].findings] == ["fail", "pass"]
    assert drift(now, then, where={"sex": "female"}).verdict == "fail"
    assert drift(now, then, where={"sex": "male"}).verdict == "pass"
    assert drift(now, then[then.sex == "male"], by="sex").verdict == "inconclusive"


def test_the_model_scores_the_baseline_which_is_on_the_record():
    example = ROOT / "examples" / "credit"
    baseline = example / "holdout.parquet"
    check = {"metric": "population_stability", "baseline": baseline, "max": 0.1}
    sections = SCORED | {"score": {"higher_is": "worse"}, "model": example / "model.txt"}
    result = gate(pd.read_parquet(baseline)[::2], check, **sections)
    assert 0 < finding(result).value < 0.01
    record = result.data.reading["baselines"]["gate"]
    assert record["sha256"] == hashlib.sha256(baseline.read_bytes()).hexdigest()
    assert str(example) not in result.resolved_policy


def test_a_baseline_with_no_score_is_refused(drift):
    with pytest.raises(DataError, match=r"then.parquet: no column 'score'"):
        drift(scored_book(), scored_book().drop(columns="score"))


@given(st.integers(0, 1000))
def test_row_order_label_names_and_batch_size_change_nothing(drift, seed):
    now, then = scored_book(1, 600), scored_book(0, 600)
    others = [
        each.sample(frac=1, random_state=seed).replace({"female": "z"}) for each in (now, then)
    ]
    expected = drift(now, then, by="sex"), gate(now, SHARE, **SCORED)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(summaries, "BATCH_ROWS", 50 + seed)
        found = drift(*others, by="sex"), gate(others[0], SHARE, **SCORED)
    for pair in zip(expected, found, strict=True):
        assert_same_findings(*pair, renamed={"z": "female"})


@pytest.mark.parametrize("tilt", [0, 0.05, 0.11, 0.18, 0.4])
@pytest.mark.parametrize(
    ("rows", "baseline_rows"), [(200, 200), (300, 20_000), (5000, 1000), (10**6, 10**6)]
)
def test_the_interval_misses_on_each_side_at_about_its_stated_rate(tilt, rows, baseline_rows):
    random, then = np.random.default_rng(0), np.full(10, 0.1)
    now = np.exp(tilt * np.arange(10)) / np.exp(tilt * np.arange(10)).sum()
    counts = [
        np.array([random.multinomial(size, shares, 2000)] * 3, float)
        for size, shares in ((rows, now), (baseline_rows, then))
    ]
    with np.errstate(all="ignore"):
        _, low, high = _Stability(*counts).interval(1.96)
    assert (high < psi(now, then)).mean() < 0.035
    assert (low > psi(now, then) + 1e-12).mean() < 0.04


def test_single_precision_on_one_side_is_no_drift(drift):
    book = scored_book().assign(rate=lambda b: b.weight / 10)
    assert finding(drift(book, book.astype({"rate": "float32"}), column="rate")).value == 0
