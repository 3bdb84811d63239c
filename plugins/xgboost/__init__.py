"""Scores XGBoost models."""

from fairgate.extensions import ModelLoader, deferred
from fairgate.hookspecs import hookimpl
from fairgate.models.recognising import comes_from, head


def _is_xgboost(source: object) -> bool:
    """Its JSON and its binary JSON both begin with the same key."""
    start = head(source)
    return (start.startswith(b"{") and b"learner" in start) or comes_from(source, "xgboost")


@hookimpl
def fairgate_model_loaders() -> list[ModelLoader]:
    load = deferred("fairgate.plugins.xgboost.model:XGBoostModel")
    return [ModelLoader(name="xgboost", accepts=_is_xgboost, load=load)]
