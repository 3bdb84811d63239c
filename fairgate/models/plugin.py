"""Registers the built-in model loaders."""

import sys
from pathlib import Path

from fairgate.extensions import ModelLoader, deferred
from fairgate.hookspecs import hookimpl


def _is_lightgbm(source: object) -> bool:
    if isinstance(source, Path):
        with source.open("rb") as file:
            return file.readline(20).strip().endswith(b"tree")
    lightgbm = sys.modules.get("lightgbm")
    return lightgbm is not None and isinstance(source, lightgbm.Booster)


@hookimpl
def fairgate_model_loaders() -> list[ModelLoader]:
    return [
        ModelLoader(
            name="lightgbm",
            accepts=_is_lightgbm,
            load=deferred("fairgate.models.lightgbm:load_lightgbm"),
        )
    ]
