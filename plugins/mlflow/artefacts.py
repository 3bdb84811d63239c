"""Downloads an MLflow model, takes its digest, and finds what MLflow would serve from it."""

import atexit
import re
import shutil
import weakref
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import yaml

from fairgate.data.digests import file_digest
from fairgate.errors import ModelError
from fairgate.evidence.bundle import checksums
from fairgate.models.model import Container, Download

from .connection import connected, import_mlflow
from .versions import resolve

_LOGGED = re.compile(r"runs:/\w+/[^?#]+|models:/m-\w+")
# Flavours whose file a loader reads: the key that names it for pyfunc, and in the flavour itself.
_FILE_KEYS = {
    "mlflow.catboost": ("data", "data"),
    "mlflow.lightgbm": ("data", "data"),
    "mlflow.onnx": ("data", "data"),
    "mlflow.sklearn": ("model_path", "pickled_model"),
    "mlflow.statsmodels": ("data", "data"),
    "mlflow.xgboost": ("data", "data"),
}
# Some releases of MLflow add this to a download, with the version's name and number.
_NOT_THE_MODEL = "registered_model_meta"


def download(uri: str) -> Download:
    if not _LOGGED.fullmatch(uri):
        if uri.startswith("runs:"):
            raise ModelError("the URI does not name a run's model. Write runs:/RUN_ID/PATH.")
        uri = resolve(uri).uri
    # Loaders' messages name the file, so its folder says which model it is.
    scratch = mkdtemp(prefix=re.sub(r"\W+", "-", uri, flags=re.ASCII)[:60] + "-")
    try:
        with connected(uri, "download the model"):
            path = Path(import_mlflow().artifacts.download_artifacts(uri, dst_path=scratch))
        digest = file_digest(path) if path.is_file() else _folder_digest(path)
        fetched = Download(uri, digest, path if path.is_file() else _content(path, uri, digest))
    except BaseException:
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    weakref.finalize(fetched, shutil.rmtree, scratch, ignore_errors=True)
    return fetched


def _folder_digest(folder: Path) -> str:
    """Of what `sha256sum` prints for every file, since any of them can change what is served."""
    files = _files(folder)
    names = sorted(files.keys() - {_NOT_THE_MODEL})
    return sha256(checksums({name: file_digest(files[name]) for name in names})).hexdigest()


def _files(folder: Path) -> dict[str, Path]:
    paths = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path for path in paths}


def _content(folder: Path, uri: str, digest: str) -> Path | Container:
    try:
        described = yaml.safe_load((folder / "MLmodel").read_bytes())
        file = _served_file(described, folder, uri)
    except (OSError, yaml.YAMLError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(
            f"{uri}: there is no MLmodel file that describes a model which MLflow can serve. "
            "Check the path, or log the model again with its flavour's `log_model`."
        ) from error
    if file and not described["flavors"]["python_function"].get("code"):
        return file
    return Container(digest, _Served(folder, bool(file)), untrusted=["pyfunc"], is_portable=True)


@dataclass(frozen=True)
class _Served:
    """Loads a folder's model. It is pickled with the files, which may be read while scoring."""

    folder: Path
    is_raw: bool

    def __call__(self) -> object:
        model = import_mlflow().pyfunc.load_model(str(self.folder))
        # A classifier's pyfunc gives labels, so the classifier itself is scored.
        return model.get_raw_model() if self.is_raw else model

    def __reduce__(self) -> tuple[Any, ...]:
        contents = {name: path.read_bytes() for name, path in _files(self.folder).items()}
        return _written, (contents, self.is_raw)


def _written(contents: dict[str, bytes], is_raw: bool) -> _Served:
    folder = Path(mkdtemp(prefix="model-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return _Served(folder, is_raw)


def _served_file(described: dict[str, Any], folder: Path, uri: str) -> Path | None:
    """Goes by `loader_module`, as serving does, whatever other flavours are listed."""
    served = described["flavors"]["python_function"]
    if served["loader_module"] not in _FILE_KEYS:
        return None
    served_key, own_key = _FILE_KEYS[served["loader_module"]]
    flavour = served["loader_module"].removeprefix("mlflow.")
    file = Path(folder, served[served_key])
    is_own = file == folder / described["flavors"][flavour][own_key]
    if not (is_own and folder.resolve() in file.resolve().parents):
        raise ModelError(
            f"{uri}: its MLmodel must name one file, in its own folder, for both {flavour} and "
            "pyfunc. Log the model again."
        )
    if (described.get("signature") or {}).get("params"):
        raise ModelError(
            f"{uri}: its signature has `params`, so it may be served with other scores than the "
            f"{flavour} model's own. Log it without them, or as a custom pyfunc."
        )
    return file
