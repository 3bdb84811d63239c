"""Sets fairgate's scoring of a million accounts beside each library's predict on a ready frame."""

from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter
from typing import Any
from unittest.mock import patch

import pandas as pd

import fairgate
from benchmarks import models
from benchmarks.cases.gate import MODELLED, check
from benchmarks.processes import time_call
from benchmarks.targets.target import Outcome
from benchmarks.workspace import CREDIT_EXAMPLE, Workspace
from fairgate.plugin_api.models import TabularModel

_ROWS = 1_000_000
_ROUNDS = 2
_POLICY = {
    "fairgate": 1,
    **MODELLED,
    "protected": {},
    "checks": {"accuracy": check("accuracy", min=0.1)},
}


def scoring(space: Workspace) -> Iterator[Outcome]:
    accounts = pd.read_parquet(CREDIT_EXAMPLE / "taiwan_credit.parquet").head(5000)
    accounts = accounts.astype(dict.fromkeys(["education", "marriage"], "category"))
    book = accounts.sample(_ROWS, replace=True, random_state=0, ignore_index=True)
    inputs = accounts.drop(columns=["id", "default", "sex"])
    for name, model, predict in _trained(inputs, accounts["default"], book[list(inputs)]):
        rounds = [(time_call(predict), _time_scoring(model, book)) for _ in range(_ROUNDS)]
        own, ours = map(min, zip(*rounds, strict=True))
        yield Outcome(f"Scoring, over {name}'s own predict", ours / own, at_most=1.2)


def _trained(
    inputs: pd.DataFrame, target: pd.Series, book: pd.DataFrame
) -> Iterator[tuple[str, Any, Callable[[], object]]]:
    import onnxruntime

    for name, train in {
        "LightGBM": models.lightgbm_trees,
        "XGBoost": models.xgboost_trees,
        "CatBoost": models.catboost_trees,
        "scikit-learn": models.linear_pipeline,
    }.items():
        model = train(inputs, target)
        yield name, model, partial(model.predict_proba, book)
    logit = models.logit(inputs, target)
    yield "statsmodels", logit, partial(logit.predict, book)
    graph, types = models.onnx_graph(inputs, target), models.onnx_types(inputs)
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    yield "ONNX", graph, lambda: session.run(None, {n: book[[n]].to_numpy(types[n]) for n in book})


def _time_scoring(model: object, book: pd.DataFrame) -> float:
    """For how much of a check some batch is being scored. Batches may overlap, on threads."""
    spans, score = [], TabularModel.score

    def timed(*arguments: Any) -> Any:
        started = perf_counter()
        scores = score(*arguments)
        spans.append((started, perf_counter()))
        return scores

    with patch.object(TabularModel, "score", timed):
        fairgate.check(_POLICY, book, model)
    total, reached = 0.0, min(spans)[0]
    for start, end in sorted(spans):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total
