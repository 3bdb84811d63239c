"""Registers the built-in model loaders."""

from pickle import PROTO

from fairgate.extensions import ModelLoader, deferred
from fairgate.hookspecs import hookimpl
from fairgate.models.recognising import comes_from, has_suffix, head, names_function


def _is_lightgbm(source: object) -> bool:
    first_line = head(source).partition(b"\n")[0]
    return first_line.strip().endswith(b"tree") or comes_from(source, "lightgbm")


def _is_pickle(source: object) -> bool:
    return head(source).startswith(PROTO) or has_suffix(source, ".joblib", ".pickle", ".pkl")


@hookimpl
def fairgate_model_loaders() -> list[ModelLoader]:
    return [
        ModelLoader(
            name="lightgbm",
            accepts=_is_lightgbm,
            load=deferred("fairgate.models.lightgbm:load_lightgbm"),
        ),
        ModelLoader(
            name="sklearn",
            accepts=lambda source: hasattr(source, "predict") or hasattr(source, "predict_proba"),
            load=deferred("fairgate.models.sklearn:SklearnModel"),
        ),
        ModelLoader(
            name="statsmodels",
            accepts=lambda source: comes_from(source, "statsmodels"),
            load=deferred("fairgate.models.statsmodels:StatsmodelsModel"),
        ),
        ModelLoader(
            name="function",
            accepts=callable,
            load=deferred("fairgate.models.function:FunctionModel"),
        ),
        ModelLoader(
            name="module",
            accepts=names_function,
            load=deferred("fairgate.models.containers:open_module"),
            runs_code=True,
        ),
        ModelLoader(
            name="skops",
            accepts=lambda source: has_suffix(source, ".skops"),
            load=deferred("fairgate.models.containers:open_skops"),
        ),
        ModelLoader(
            name="pickle",
            accepts=_is_pickle,
            load=deferred("fairgate.models.containers:open_pickle"),
            runs_code=True,
        ),
    ]
