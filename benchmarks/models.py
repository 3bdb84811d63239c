"""A small model in each format, so that 31 million rows are scored in seconds.

Each function imports its own library, since importing them all takes longer than most cases.
"""

import os
import pickle
import runpy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import books
from benchmarks.workspace import Workspace

TREES = 10
_ROWS = 5_000
_SCORECARD = """
import numpy

def risk(model_input):
    return 1 / (1 + numpy.exp(model_input.eval("0.05 * (income - debt) + 0.02 * tenure")))
"""
SCORECARD_INPUTS = ["income", "debt", "tenure"]

# MLflow reads this when it is imported, here and in every process that a run starts.
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"


@dataclass(frozen=True)
class Model:
    name: str
    write: Callable[[Path], object]

    def path(self, space: Workspace) -> Path:
        return space.cached(f"models/{self.name}", self.write)


def linear_pipeline(inputs: pd.DataFrame, target: pd.Series) -> Any:
    from sklearn.compose import make_column_transformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    labels, numbers = list(inputs.select_dtypes("category")), list(inputs.select_dtypes("number"))
    columns = make_column_transformer((OneHotEncoder(), labels), (StandardScaler(), numbers))
    return make_pipeline(columns, LogisticRegression()).fit(inputs, target)


def onnx_types(inputs: pd.DataFrame) -> dict[str, type]:
    return {name: object if inputs[name].dtype == "category" else np.float32 for name in inputs}


def onnx_graph(inputs: pd.DataFrame, target: pd.Series) -> Any:
    from skl2onnx import to_onnx

    example = inputs[:1].astype(onnx_types(inputs))
    return to_onnx(linear_pipeline(inputs, target), example, options={"zipmap": False})


def logit(inputs: pd.DataFrame, target: pd.Series) -> Any:
    import statsmodels.formula.api as smf

    return smf.logit(f"y ~ {' + '.join(inputs)}", inputs.assign(y=target)).fit(disp=0)


def lightgbm_trees(inputs: pd.DataFrame, target: pd.Series, **settings: Any) -> Any:
    import lightgbm

    return lightgbm.LGBMClassifier(verbose=-1, **settings).fit(inputs, target)


def xgboost_trees(inputs: pd.DataFrame, target: pd.Series, **settings: Any) -> Any:
    import xgboost

    return xgboost.XGBClassifier(enable_categorical=True, **settings).fit(inputs, target)


def catboost_trees(inputs: pd.DataFrame, target: pd.Series, trees: int = 300) -> Any:
    import catboost

    labels = list(inputs.select_dtypes("category"))
    model = catboost.CatBoostClassifier(trees, cat_features=labels, allow_writing_files=False)
    return model.fit(inputs, target, verbose=0)


def _training() -> tuple[pd.DataFrame, pd.Series]:
    book = books.applicants(_ROWS, seed=1).to_pandas(categories=["region"])
    return book[books.INPUTS], book["default"]


def _write_lightgbm(path: Path) -> None:
    model = lightgbm_trees(*_training(), n_estimators=TREES, num_leaves=8, learning_rate=0.3)
    model.booster_.save_model(path)


def _write_wide(path: Path) -> None:
    book = books.wide(_ROWS).to_pandas()
    model = lightgbm_trees(book[books.WIDE_INPUTS], book["default"], n_estimators=TREES)
    model.booster_.save_model(path)


def _write_skops(path: Path) -> None:
    import skops.io

    skops.io.dump(linear_pipeline(*_training()), path)


def _write_pyfunc(path: Path) -> None:
    import mlflow

    inputs, scorecard = _training()[0][SCORECARD_INPUTS], path.with_suffix(".py")
    SCORECARD.write(scorecard)
    risk = runpy.run_path(str(scorecard))["risk"]
    signature = mlflow.models.infer_signature(inputs, risk(inputs))
    mlflow.pyfunc.save_model(path, python_model=risk, signature=signature, pip_requirements=[])


def _write_candidate(path: Path) -> None:
    """The scorecard, in the form that `fairgate alternatives` gives its linear challenger."""
    from fairgate.alternatives import Candidate

    slopes = dict(zip(SCORECARD_INPUTS, (-0.05, 0.05, -0.02), strict=True))
    terms = [
        {"input": name, "slope": slope, "low": 0, "high": 200, "blank": 0}
        for name, slope in slopes.items()
    ]
    path.write_bytes(Candidate(link="logit", inputs=dict.fromkeys(slopes), terms=terms).content())


LIGHTGBM = Model("lightgbm.txt", _write_lightgbm)
WIDE = Model("wide.txt", _write_wide)
XGBOOST = Model(
    "xgboost.json",
    lambda path: xgboost_trees(*_training(), n_estimators=TREES, max_depth=3).save_model(path),
)
CATBOOST = Model("catboost.cbm", lambda path: catboost_trees(*_training(), TREES).save_model(path))
SKOPS = Model("pipeline.skops", _write_skops)
PICKLE = Model("logit.pickle", lambda path: path.write_bytes(pickle.dumps(logit(*_training()))))
ONNX = Model(
    "pipeline.onnx", lambda path: path.write_bytes(onnx_graph(*_training()).SerializeToString())
)
SCORECARD = Model("scorecard.py", lambda path: path.write_text(_SCORECARD))
PYFUNC = Model("pyfunc", _write_pyfunc)
CANDIDATE = Model("candidate.json", _write_candidate)
