"""Chooses a loader, loads the model and checks its scores."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fairgate.data.dataset import Dataset
from fairgate.errors import ModelError, suggest
from fairgate.extensions import ModelLoader
from fairgate.models.model import Model, Scores
from fairgate.policy.model import ModelSpec
from fairgate.policy.schema import Policy
from fairgate.registry import Registry


@dataclass(frozen=True)
class LoadedModel:
    model: Model
    loader: ModelLoader
    file: str | None


def load_model(
    source: object, spec: ModelSpec, registry: Registry, *, trusted: bool
) -> LoadedModel:
    """`source` is a path or a live model."""
    path = source if isinstance(source, Path) else None
    if path and not path.is_file():
        raise ModelError(f"{path}: there is no such model file. Check the path.")
    loader = _choose_loader(source, spec, registry)
    if path and loader.runs_code and not trusted:
        raise ModelError(
            f"{path}: loading a {loader.name} model runs whatever code is in it. If you trust its "
            "author, pass --trust-model."
        )
    with registry.running(loader):
        return LoadedModel(loader.load(source, spec), loader, path.name if path else None)


def score_rows(loaded: LoadedModel, dataset: Dataset, policy: Policy, registry: Registry) -> Scores:
    with registry.running(loaded.loader):
        scores = loaded.model.score(dataset, policy)
        if scores.values.shape != (dataset.size,):
            raise ValueError(f"scores of shape {scores.values.shape} for {dataset.size:,} rows")
    if (undefined := ~np.isfinite(scores.values)).any():
        raise ModelError(
            f"{dataset.name}: the model's score is NaN or infinite in {undefined.sum():,} rows, "
            f"first at {dataset.table.locate(int(undefined.argmax()))}. Check their inputs."
        )
    return scores


def _choose_loader(source: object, spec: ModelSpec, registry: Registry) -> ModelLoader:
    loaders = registry.loaders
    name = str(source) if isinstance(source, Path) else f"the {type(source).__name__}"
    if spec.format and isinstance(source, Path):
        if spec.format not in loaders:
            raise ModelError(
                f"{name}: unknown format {spec.format!r}. {suggest(spec.format, loaders)}"
            )
        return loaders[spec.format]
    for loader in loaders.values():
        with registry.running(loader):
            if loader.accepts(source):
                return loader
    raise ModelError(
        f"{name}: no loader knows this model. The formats are {', '.join(loaders)}; for a file, "
        "`model: {format: ...}` names one."
    )
