import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from fairgate import ModelError
from tests.models.scoring import NUMBERS, accounts, assert_scores, disguised, scored

FORMULA = 'default ~ education + C(pay_0) + np.log(Q("credit limit")) + bs(age, 4) + I(age > 40)'
POISSON = sm.families.Poisson()


@pytest.mark.parametrize(
    "make",
    [
        lambda book: smf.logit(FORMULA, book),
        lambda book: smf.probit("default ~ C(education, Treatment('other')) * pay_0", book),
        lambda book: smf.glm("default ~ C(pay_0) + pay_0:age", book, family=sm.families.Binomial()),
        lambda book: smf.ols("default ~ pay_0 + I(education == 'university')", book),
    ],
)
def test_a_formulas_scores_are_its_own_live_or_saved(make, tmp_path):
    results = make(accounts()).fit(disp=0)
    expected = results.predict(accounts())
    assert_scores(results, expected, disguised(tmp_path))
    results.save(tmp_path / "model.pickle", remove_data=True)
    record = assert_scores(tmp_path / "model.pickle", expected, trust=True)
    assert record.format == "statsmodels"


def test_an_array_model_gets_its_constant_and_its_columns_by_name(tmp_path):
    design = sm.add_constant(accounts()[NUMBERS] / 1, prepend=False)
    named = sm.Logit(accounts().default, design).fit(disp=0)
    assert assert_scores(named, named.predict(design), disguised(tmp_path)).features == NUMBERS
    unnamed = sm.Logit(accounts().default.to_numpy(), design.to_numpy()).fit(disp=0)
    with pytest.raises(ModelError, match="does not name its 3 inputs"):
        scored(unnamed)
    assert_scores(unnamed, named.predict(design), features=NUMBERS)


@pytest.mark.parametrize(
    "make", [lambda *a, **k: smf.glm(*a, family=POISSON, **k), smf.poisson], ids=["glm", "discrete"]
)
def test_exposure_is_settled_by_basis(make):
    book = accounts()
    results = make(FORMULA, book, exposure=book.years).fit(disp=0)
    total = np.asarray(results.predict())
    results.remove_data()
    assert assert_scores(results, total, basis="total").scoring["offset"] == ["log(years)"]
    assert_scores(results, total / book.years, basis="rate")
    for options in ({}, {"basis": "total", "offset": "none"}):
        with pytest.raises(ModelError, match="trained with an exposure"):
            scored(results, **options)


def test_an_offset_is_never_left_out_in_silence():
    book = accounts().assign(log_years=lambda b: np.log(b.years), loading=lambda b: b.age / 100)
    results = smf.glm(FORMULA, book, family=POISSON, offset=book.log_years).fit()
    with pytest.raises(ModelError, match="trained with an offset"):
        scored(results, book, basis="rate")
    assert_scores(results, results.mu, book, basis="total", offset="log_years")
    assert_scores(results, results.mu / book.years, book, basis="rate", offset="log_years")
    both = smf.glm(FORMULA, book, family=POISSON, offset=book.loading, exposure=book.years).fit()
    with pytest.raises(ModelError, match="an exposure and an offset"):
        scored(both, book, basis="total", offset="loading")
    assert_scores(both, both.mu, book, basis="total", offset=["loading", "log(years)"])
    logit = smf.logit(FORMULA, book, offset=book.loading).fit(disp=0)
    assert_scores(logit, logit.predict(), book, offset="loading")


def test_an_offset_that_training_lacked_is_refused():
    with pytest.raises(ModelError, match="cannot be applied"):
        scored(smf.logit(FORMULA, accounts()).fit(disp=0), offset="years")


def test_rows_that_a_formula_cannot_score_are_refused():
    results = smf.logit("default ~ education + bill_amt1", accounts()).fit(disp=0)
    with pytest.raises(ModelError, match="NaN or infinite in 1 row, at row 7"):
        scored(results, accounts().assign(bill_amt1=lambda b: b.bill_amt1.mask(b.id == 7)))
    with pytest.raises(ModelError, match="new categories in 'education'"):
        scored(results, accounts().assign(education=lambda b: b.education.mask(b.id == 7, "x")))


def test_an_unfitted_model_is_refused():
    with pytest.raises(ModelError, match="not the result of `fit`"):
        scored(smf.logit(FORMULA, accounts()))


def test_a_belgian_frequency_glm_gives_its_own_expected_claims(real_data):
    book = pd.read_parquet(real_data / "bemtpl97.parquet").head(20_000)
    book = book.rename(columns={"expo": "years"})
    formula = "nclaims ~ coverage + fuel + fleet + bm + bs(ageph, 4)"
    results = smf.glm(formula, book, family=POISSON, exposure=book.years).fit()
    shuffled = book[book.columns[::-1]].astype({"fleet": int, "fuel": str})
    assert_scores(results, results.mu, shuffled, basis="total", outcome={"column": "nclaims"})
