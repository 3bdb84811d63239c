"""Times fairgate's scoring of a table against each library's own predict on a ready frame.

Usage: python benchmarks/scoring.py [ROWS]
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import catboost
import lightgbm
import numpy as np
import onnxruntime
import pandas as pd
import statsmodels.formula.api as smf
import xgboost
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from fairgate.data.dataset import Dataset
from fairgate.data.reading import read_source
from fairgate.models.loading import load_model, score_rows
from fairgate.policy.data import DataSpec
from fairgate.policy.model import ModelSpec
from fairgate.policy.schema import Policy
from fairgate.registry import installed

ACCOUNTS = Path(__file__).parent.parent / "examples/credit/taiwan_credit.parquet"
LABELS = ["education", "marriage"]
ROUNDS = 5
POLICY = Policy.model_validate(
    {
        "fairgate": 1,
        "score": {"higher_is": "worse"},
        "outcome": {"column": "default", "favourable": "0"},
        "checks": {},
    }
)


def trained(inputs: pd.DataFrame, target: pd.Series, book: pd.DataFrame) -> Iterator[Any]:
    """Each model's name, the model, and its library's own way to score the book."""
    numbers = [name for name in inputs if name not in LABELS]
    columns = make_column_transformer((OneHotEncoder(), LABELS), (StandardScaler(), numbers))
    pipeline = make_pipeline(columns, LogisticRegression())
    for name, model in {
        "LightGBM": lightgbm.LGBMClassifier(verbose=-1),
        "XGBoost": xgboost.XGBClassifier(enable_categorical=True),
        "CatBoost": catboost.CatBoostClassifier(
            300, cat_features=LABELS, verbose=0, allow_writing_files=False
        ),
        "scikit-learn": pipeline,
    }.items():
        yield name, model.fit(inputs, target), partial(model.predict_proba, book)
    logit = smf.logit(f"y ~ {' + '.join(inputs)}", inputs.assign(y=target)).fit(disp=0)
    yield "statsmodels", logit, partial(logit.predict, book)
    types = dict.fromkeys(numbers, np.float32) | dict.fromkeys(LABELS, object)
    graph = to_onnx(pipeline, inputs[:1].astype(types), options={"zipmap": False})
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    yield "ONNX", graph, lambda: session.run(None, {n: book[[n]].to_numpy(types[n]) for n in book})


def through_fairgate(model: object, book: pd.DataFrame) -> Callable[[], object]:
    loaded = load_model(model, ModelSpec(), installed(), trusted=False)
    table = read_source(book, DataSpec(), list(loaded.model.columns()), installed()).dataset.table
    return lambda: score_rows(loaded, Dataset("the book", table), POLICY, installed())


def seconds(work: Callable[[], object]) -> float:
    started = perf_counter()
    work()
    return perf_counter() - started


def main(rows: int) -> None:
    accounts = pd.read_parquet(ACCOUNTS).astype(dict.fromkeys(LABELS, "category")).head(5000)
    inputs = accounts.drop(columns=["id", "default", "sex"])
    book = inputs.sample(rows, replace=True, random_state=0, ignore_index=True)
    print(f"Seconds for {rows:,} rows: the library, fairgate, and their ratio")
    for name, model, predict in trained(inputs, accounts["default"], book):
        score = through_fairgate(model, book)
        own, ours = np.median([(seconds(predict), seconds(score)) for _ in range(ROUNDS)], axis=0)
        print(f"{name:14} {own:7.2f} s {ours:7.2f} s {ours / own:6.2f} x", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
