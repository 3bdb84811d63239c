"""A row's score does not depend on which part it is in."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as formulas
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from fairgate import ModelError
from fairgate.alternatives.candidate import Candidate
from fairgate.data import census, dataset
from tests.invariance import in_parts
from tests.models.every_loader import KINDS, PART_ROWS, book, trained
from tests.models.scoring import scored

PART = np.arange(len(book())) // PART_ROWS
LATE_INCOME = book().income[1033]


def saved(rows, form, folder):
    if form == "frame":
        return rows
    getattr(rows, f"to_{form}")(path := folder / f"book.{form}", index=False)
    return path


def assert_same_in_parts(model, data, **options):
    whole, record = scored(model, data, **options)
    with in_parts(PART_ROWS):
        split, split_record = scored(model, data, **options)
    assert_allclose(split, whole, rtol=1e-12)
    assert split_record == record
    return whole, record


@pytest.mark.slow
@pytest.mark.parametrize("form", ["frame", "parquet", "csv"])
@pytest.mark.parametrize("kind", KINDS)
def test_every_loader_scores_unlike_parts_as_it_scores_the_whole(kind, form, tmp_path):
    model, options = trained(kind)
    rows = book()
    if kind != "statsmodels":
        rows.loc[[700, 1100], "region"], rows.loc[1000, "grade"] = ["south", "centre"], 9
    record = assert_same_in_parts(model, saved(rows, form, tmp_path), **options)[1]
    if kind in ("lightgbm", "xgboost", "catboost", "sklearn", "onnx"):
        assert record.scoring["unseen_categories"] == {"region": 2, "grade": 1}


def test_a_candidate_scores_unlike_parts_as_it_scores_the_whole(tmp_path):
    term = {"input": "region", "points": [0.1, 0.9, 0.2, 0.3, 0.4], "blank": 0}
    inputs = {"region": ["7", "east", "8", "north", "west"]}
    (path := tmp_path / "model.json").write_bytes(
        Candidate(link="logit", inputs=inputs, terms=[term]).content()
    )
    assert_same_in_parts(path, saved(book(), "csv", tmp_path), outcome=None)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_a_pyfuncs_whole_numbers_are_labels_only_if_the_whole_books_are(tmp_path):
    import mlflow

    def points(model_input):
        return (model_input.income * 100).round().where(model_input.grade != 3, 500)

    mlflow.pyfunc.save_model(tmp_path / "card", python_model=points, pip_requirements=[])
    model = mlflow.pyfunc.load_model(str(tmp_path / "card"))
    options = {"features": ["income", "grade"], "row_wise": True, "outcome": None}
    # MLflow notes things in a live model when it first predicts, which changes its digest.
    scored(model, book(), **options)
    assert_same_in_parts(model, book(), **options)
    with in_parts(PART_ROWS), pytest.raises(ModelError, match="labels, not scores"):
        scored(model, book().assign(income=PART), **options)


def by_part(*values, dtype=object):
    return pd.Series([values[part] for part in PART], dtype=dtype)


COLUMNS = {
    "integers, then blanks": by_part(1, 2, 3, None, dtype="Int64"),
    "truths": by_part(True, False, True, True, dtype=bool),
    "truths, then blanks": by_part(True, False, None, True, dtype="boolean"),
    "integers, then fractions": by_part("1", "2", "2.5", "3"),
    "numbers, then a code": by_part("10", "20", "30", "01"),
    "numbers, then a word": by_part("1", "2", "many", "3"),
    "truths, then a word": by_part("true", "false", "true", "maybe"),
    "blanks, then words": by_part(None, "b", "a", None),
    "numeric categories": by_part(3, 1, None, 2, dtype="category"),
}


@pytest.mark.parametrize("form", ["frame", "parquet", "csv"])
@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize("declared", [{}, {"categorical": "x"}])
def test_a_function_sees_the_whole_columns_type(column, form, declared, tmp_path):
    seen = []

    def card(rows):
        seen.append((repr(rows.x.dtype), dict(zip(rows.income, map(repr, rows.x), strict=True))))
        return rows.income

    data = saved(book().assign(x=COLUMNS[column]), form, tmp_path)
    assert_same_in_parts(card, data, features=["income", "x"], row_wise=True, **declared)
    (kind, values), *others = seen
    assert len(others) > 4
    assert all(own == kind and some.items() <= values.items() for own, some in others)


def test_an_offset_that_is_the_exposures_only_in_one_part_is_kept():
    rows = book().assign(years=2.0, loading=np.where(PART == 1, np.log(2), 0.3))
    data = lightgbm.Dataset(rows[["income"]], rows.default)
    model = lightgbm.train({"objective": "poisson", "verbose": -1}, data, 3)
    options = {"basis": "rate", "offset": ["loading", "log(years)"], "outcome": None}
    scores = assert_same_in_parts(model, rows, **options)[0]
    assert_allclose(scores, model.predict(rows[["income"]]) * np.exp(rows.loading))


def test_too_many_categories_to_gather_are_refused(monkeypatch):
    for module in (census, dataset):
        monkeypatch.setattr(module, "MOST_SPELLINGS", 4)
    function = {"features": ["income", "region"], "categorical": "region", "row_wise": True}
    assert_same_in_parts(trained("sklearn")[0], book())
    for model, options in (trained("catboost"), (lambda rows: rows.income, function)):
        with in_parts(PART_ROWS):
            with pytest.raises(ModelError, match=r"'region' has over .*row_wise: false"):
                scored(model, book(), **options)
            scored(model, book(), **options | {"row_wise": False})


@pytest.mark.parametrize(
    "card",
    [
        lambda rows: rows.income.where(abs(rows.income - LATE_INCOME) > 1e-9),
        lambda rows: rows.income.map(lambda income: 1 / float(round(income - LATE_INCOME, 9))),
    ],
    ids=["not a number", "raises"],
)
@pytest.mark.parametrize(("form", "place"), [("parquet", "row 1034"), ("csv", "line 1035")])
def test_a_failure_in_a_late_part_names_its_row(card, form, place, tmp_path):
    with in_parts(PART_ROWS), pytest.raises(ModelError, match=f"at {place}\\b"):
        scored(card, saved(book(), form, tmp_path), features=["income"], row_wise=True)


MIXERS = {
    "rebased": lambda rows: rows.income - rows.income.mean(),
    "ranked": lambda rows: rows.income.rank(),
    "capped": lambda rows: rows.income.clip(upper=rows.income.quantile(0.99)),
    "lagged": lambda rows: rows.income.shift(fill_value=0),
    "filled": lambda rows: rows.income + rows.rare.fillna(rows.rare.mean()),
    "by position": lambda rows: book().income.to_numpy(),
}


@pytest.mark.parametrize("card", MIXERS.values(), ids=MIXERS)
def test_a_false_declaration_is_refused(card):
    rows = book().assign(rare=lambda b: b.income.mask(b.index == 77))
    options = {"features": ["income", "rare"]}
    assert_same_in_parts(card, rows, **options)
    with pytest.raises(ModelError, match=r"not row-wise.*row_wise: false"):
        scored(card, rows, row_wise=True, **options)


def test_a_function_may_declare_itself_row_wise():
    sizes = []

    def card(rows):
        sizes.append(len(rows))
        return rows.income

    card.is_row_wise = True
    with in_parts(PART_ROWS):
        scored(card, book(), features=["income"])
    assert max(sizes) == PART_ROWS


def test_a_pipeline_or_formula_that_mixes_rows_is_scored_only_whole():
    rows = book()
    centred = FunctionTransformer(lambda inputs: inputs - inputs.mean())
    pipeline = make_pipeline(centred, LinearRegression()).fit(rows[["income"]], rows.default)
    formula = formulas.ols("default ~ I(income - income.mean())", rows).fit()
    for model in (pipeline, formula):
        with in_parts(PART_ROWS), pytest.raises(ModelError, match="not row-wise"):
            scored(model, rows)
        scores = assert_same_in_parts(model, rows, row_wise=False)[0]
        assert_allclose(scores, model.predict(rows[["income"]]))
