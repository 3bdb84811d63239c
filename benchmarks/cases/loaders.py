"""One cheap check of a model in each format, so that loading and scoring are what is timed."""

from functools import partial

from benchmarks import models
from benchmarks.cases.gate import check
from benchmarks.cases.metrics import modelled
from benchmarks.workspace import Workspace

# The tolerance is wide, since a blocked check would add its drivers.
_scored = partial(modelled, checks=[check("disparate_impact_ratio", min=0.5)])
_TREES = f"{models.TREES} trees"


def _name_function(policy: dict, space: Workspace, rows: int, **keys: bool) -> None:
    module = policy["model"]["path"].removesuffix(".py")
    policy["model"] = {"path": f"{module}:risk", "features": models.SCORECARD_INPUTS} | keys


LIGHTGBM = _scored("lightgbm", _TREES, uses=("lightgbm",))
LOADERS = [
    LIGHTGBM,
    _scored("xgboost", _TREES, model=models.XGBOOST, uses=("xgboost",)),
    _scored("catboost", _TREES, model=models.CATBOOST, uses=("catboost",)),
    _scored(
        "sklearn", "A linear pipeline, in skops", model=models.SKOPS, uses=("sklearn", "skops")
    ),
    _scored("statsmodels", "A pickled logit", model=models.PICKLE, uses=("statsmodels", "pickle")),
    _scored("onnx", "The linear pipeline", model=models.ONNX, uses=("onnx",)),
    _scored(
        "function",
        "A scorecard, as `module:function`",
        model=models.SCORECARD,
        amend=_name_function,
        uses=("function", "module"),
    ),
    _scored(
        "row-wise",
        "The same, declared `row_wise`",
        model=models.SCORECARD,
        amend=partial(_name_function, row_wise=True),
    ),
    _scored(
        "pyfunc",
        "The scorecard in MLflow, from Python",
        model=models.PYFUNC,
        live="model=mlflow.pyfunc.load_model(model)",
        imports=("mlflow",),
        uses=("pyfunc",),
    ),
    _scored(
        "candidate",
        "The scorecard, as `alternatives` saves one",
        model=models.CANDIDATE,
        uses=("candidate",),
    ),
]
