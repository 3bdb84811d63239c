"""A model for each loader, and a book whose parts are as unlike as can be."""

from functools import cache

import numpy as np
import pandas as pd

ROWS, PART_ROWS = 1200, 300
INPUTS = ["income", "children", "owner", "region", "grade"]
LABELS = ["region", "grade"]


def book():
    """Blanks, most labels and most grades are each confined to one or two of its four parts."""
    random, part = np.random.default_rng(0), np.arange(ROWS) // PART_ROWS

    def among(*choices):
        return np.concatenate([random.choice(each, PART_ROWS) for each in choices])

    income = random.normal(part, 1)
    rows = pd.DataFrame(
        {
            "sex": random.choice(["female", "male"], ROWS),
            "income": income,
            "children": pd.Series(random.integers(0, 4, ROWS), dtype="Int64").mask(part == 3),
            "owner": pd.Series(random.random(ROWS) < 0.5, dtype="boolean").mask(part == 1),
            "region": among(["7", "8"], ["west"], ["east", "7"], ["north", "east"]),
            "grade": among([3.0], [1.0, 2.0], [2.0, 4.0], [1.0]),
        }
    )
    risk = income - part + (rows.region == "east") + rows.grade % 2 + rows.children.fillna(2) - 2
    return rows.assign(default=(risk + random.normal(size=ROWS) > 0).astype(int))


def _training(labels="category"):
    inputs = book()[INPUTS].astype({"children": float, "owner": float, "grade": int})
    return inputs.astype(dict.fromkeys(LABELS, labels)), book().default


def _lightgbm():
    import lightgbm

    return lightgbm.LGBMClassifier(n_estimators=10, verbose=-1).fit(*_training())


def _xgboost():
    import xgboost

    return xgboost.XGBClassifier(n_estimators=10, enable_categorical=True).fit(*_training())


def _catboost(**settings):
    import catboost

    quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    model = catboost.CatBoostClassifier(20, cat_features=LABELS, **quiet, **settings)
    return model.fit(*_training())


def _sklearn():
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["region"]),
        (OneHotEncoder(handle_unknown="ignore"), ["grade"]),
        (SimpleImputer(), ["income", "children"]),
    )
    inputs, outcome = _training(object)
    return make_pipeline(columns, LogisticRegression()).fit(inputs.astype({"grade": int}), outcome)


def _onnx():
    from skl2onnx import to_onnx

    inputs = _training(object)[0].drop(columns="owner")[:1]
    return to_onnx(_sklearn(), inputs.astype({"grade": int, "income": "f4", "children": "f4"}))


def _statsmodels():
    import statsmodels.formula.api as formulas

    def softened(values):
        return np.tanh(values)

    inputs, outcome = _training(object)
    formula = "y ~ center(income) + softened(income) + np.abs(income) + region + C(grade)"
    return formulas.logit(formula, inputs.assign(y=outcome)).fit(disp=0)


def _sees_types(rows):
    """Any change in a column's type, or in a category's code, changes its scores."""
    kinds = sum(map(ord, str(rows.dtypes.tolist()))) / 1000
    return rows.income + kinds + rows.grade.cat.codes + rows.region.str.len()


_MAKERS = {
    "lightgbm": _lightgbm,
    "xgboost": _xgboost,
    "catboost": _catboost,
    "catboost one-hot": lambda: _catboost(one_hot_max_size=10),
    "sklearn": _sklearn,
    "onnx": _onnx,
    "statsmodels": _statsmodels,
    "function": lambda: _sees_types,
}
KINDS = list(_MAKERS)


@cache
def trained(kind):
    """The model, and the policy's options for it."""
    options = {
        "function": {"features": INPUTS, "categorical": ["grade"], "row_wise": True},
        "lightgbm": {"categorical": LABELS},
    }
    return _MAKERS[kind](), options.get(kind, {})
