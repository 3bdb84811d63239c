"""Chooses a loader, and loads the model."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from fairgate.errors import ModelError, suggest
from fairgate.extensions import ModelLoader
from fairgate.models.failures import naming_missing_library, refusing_unloadable
from fairgate.models.model import Container, Download, Model
from fairgate.models.recognising import name_of, names_function
from fairgate.policy.fields import is_uri
from fairgate.policy.model import ModelSpec
from fairgate.registry import Registry

# These accept anything that predicts or can be called, so every other loader is asked first.
_CATCH_ALL = ("sklearn", "function")
# These have no file of their own: theirs is a container, which is known by its name or content.
_LIVE_ONLY = (*_CATCH_ALL, "statsmodels")
_ASK_FOR_TRUST = "If you trust its author, pass --trust-model (in Python, `trust_model=True`)."


@dataclass(frozen=True)
class LoadedModel:
    model: Model
    loader: ModelLoader
    file: str | None
    container: str | None = None
    """The format of the file that held the model, if that is not the model's own."""
    download: Download | None = None
    """Keeps the files, which a model may go on reading as it scores."""
    reload: Callable[[], Model] | None = None
    """Is sent to another process in place of the model."""

    @cached_property
    def packed(self) -> bytes:
        """Raises ModelError if the model cannot go to another process."""
        from fairgate.models.packing import pack

        return pack(self.file or "the model", self.reload or self.model)

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrived, (self.packed, self.loader, self.file, self.container)


def _arrived(
    packed: bytes, loader: ModelLoader, file: str | None, container: str | None
) -> LoadedModel:
    from fairgate.models.packing import unpack

    return LoadedModel(unpack(file or "the model", packed), loader, file, container)


def _reloaded(held: Container, loader: ModelLoader, spec: ModelSpec) -> Model:
    model = loader.load(held.unpack(), spec)
    assert isinstance(model, Model)
    model.sha256 = held.sha256
    return _as_declared(model, spec)


def _as_declared(model: Model, spec: ModelSpec) -> Model:
    if spec.row_wise is not None:
        model.is_row_wise = spec.row_wise
    return model


def download_model(uri: str, registry: Registry) -> Download:
    scheme = uri.partition(":")[0]
    if scheme not in registry.stores:
        raise ModelError(
            f"no plugin fetches a model from a URI of the kind {scheme!r}. "
            f"{suggest(scheme, registry.stores)}"
        )
    with registry.running(registry.stores[scheme]):
        download = registry.stores[scheme].download(uri)
        _require_digest(download)
    return download


def load_model(
    source: object, spec: ModelSpec, registry: Registry, *, trusted: bool, sha256: str | None = None
) -> LoadedModel:
    """`source` is a path, a URI, a download or a live model. `sha256` is of whatever held it."""
    if is_uri(source):
        source = download_model(source, registry)
    if isinstance(source, Download):
        held: object = source.content
        if isinstance(held, Container):
            held = _unpack(held, source.uri, trusted=trusted)
        inner = load_model(held, spec, registry, trusted=trusted, sha256=source.sha256)
        if isinstance(source.content, Container) and source.content.is_portable:
            inner = replace(inner, reload=partial(_reloaded, source.content, inner.loader, spec))
        return replace(inner, file=source.uri, download=source)
    path, name = source if isinstance(source, Path) else None, name_of(source)
    if path and not (path.is_file() or names_function(path)):
        raise ModelError(f"{path}: there is no such model file. Check the path.")
    loader = _choose_loader(source, name, spec, registry)
    if path and loader.runs_code and not trusted:
        raise ModelError(
            f"{path}: loading a {loader.name} runs whatever code is in it. {_ASK_FOR_TRUST}"
        )
    with registry.running(loader), naming_missing_library(name):
        opened = loader.load(source, spec)
        if not isinstance(opened, Model | Container):
            raise TypeError(f"it gave a {type(opened).__name__}, not a Model")
        if sha256 is None:
            _require_digest(opened)
    if not isinstance(opened, Container):
        if sha256:
            opened.sha256 = sha256
        return LoadedModel(_as_declared(opened, spec), loader, path.name if path else None)
    held = _unpack(opened, name, trusted=trusted)
    inner = load_model(held, spec, registry, trusted=trusted, sha256=sha256 or opened.sha256)
    return replace(inner, file=path.name if path else None, container=loader.name)


def _require_digest(given: Model | Container | Download) -> None:
    """Nothing else ties the evidence to the model."""
    if not (isinstance(given.sha256, str) and re.fullmatch("[0-9a-f]{64}", given.sha256)):
        raise ValueError("its `sha256` is not 64 hex digits, as `hexdigest()` writes them")


def _unpack(container: Container, name: str, *, trusted: bool) -> object:
    if container.untrusted and not trusted:
        raise ModelError(
            f"{name}: it holds types that could run code: {', '.join(container.untrusted)}. "
            f"{_ASK_FOR_TRUST}"
        )
    with refusing_unloadable(name):
        held = container.unpack()
    if isinstance(held, Path | str | dict | list | tuple):
        raise ModelError(
            f"{name}: it holds a {type(held).__name__}, not a model. Save the model by itself."
        )
    return held


def _choose_loader(source: object, name: str, spec: ModelSpec, registry: Registry) -> ModelLoader:
    loaders = registry.loaders
    if spec.format and spec.format not in _LIVE_ONLY and isinstance(source, Path):
        if spec.format not in loaders:
            raise ModelError(
                f"{name}: unknown format {spec.format!r}. {suggest(spec.format, loaders)}"
            )
        return loaders[spec.format]
    for loader in sorted(loaders.values(), key=lambda loader: loader.name in _CATCH_ALL):
        with registry.running(loader):
            if loader.accepts(source):
                return loader
    raise ModelError(
        f"{name}: no loader knows this model. The formats are {', '.join(loaders)}; for a file, "
        "`model: {format: ...}` names one."
    )
