"""Scores CatBoost models."""

from fairgate.plugin_api import ModelLoader, comes_from, deferred, head, hookimpl


def _is_catboost(source: object) -> bool:
    return head(source).startswith(b"CBM1") or comes_from(source, "catboost")


@hookimpl
def fairgate_model_loaders() -> list[ModelLoader]:
    load = deferred("fairgate.plugins.catboost.model:CatBoostModel")
    return [ModelLoader(name="catboost", accepts=_is_catboost, load=load)]
