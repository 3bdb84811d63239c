"""Scores XGBoost models."""

from fairgate.plugin_api import ModelLoader, comes_from, deferred, head, hookimpl


def _is_xgboost(source: object) -> bool:
    """Its JSON and its binary JSON both begin with the same key."""
    start = head(source)
    return (start.startswith(b"{") and b"learner" in start) or comes_from(source, "xgboost")


@hookimpl
def fairgate_model_loaders() -> list[ModelLoader]:
    load = deferred("fairgate.plugins.xgboost.model:XGBoostModel")
    return [ModelLoader(name="xgboost", accepts=_is_xgboost, load=load)]
