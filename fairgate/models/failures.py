"""Turns what goes wrong inside a model's library into a message with a remedy."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from fairgate.errors import FairgateError, ModelError
from fairgate.models.turns import printing_to_stderr

_EXTRAS = {
    "catboost": "catboost",
    "onnx": "onnx",
    "onnxruntime": "onnx",
    "sklearn": "sklearn",
    "skops": "sklearn",
    "xgboost": "xgboost",
}


@contextmanager
def naming_missing_library(name: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        remedy = "Install it where fairgate runs, in the version that the model was made with."
        if extra := _EXTRAS.get((error.name or "").partition(".")[0]):
            remedy = f'In fairgate\'s folder, run: pip install ".[{extra}]"'
        raise ModelError(
            f"{name}: the model needs the module {error.name}, which is not installed. {remedy}"
        ) from error


def refusing_unloadable(name: str) -> AbstractContextManager[None]:
    """For a library's own reading of a model."""

    def message(error: BaseException) -> str:
        cause = str(error).strip().partition("\n")[0][:200]
        return (
            f"the model cannot be loaded ({type(error).__name__}: {cause}). Check that it is "
            "whole and trained, and that its library has the version that saved it."
        )

    return _refusing(name, message)


def refusing_unscorable(name: str, remedy: str) -> AbstractContextManager[None]:
    """For a model's own predict. Its error may quote rows, so only the type is given."""

    def message(error: BaseException) -> str:
        return (
            f"the model raised {type(error).__name__} while scoring. {remedy} Set "
            "FAIRGATE_DEBUG=1 to see its message, which may hold values from the data."
        )

    return _refusing(name, message)


@contextmanager
def _refusing(name: str, message: Callable[[BaseException], str]) -> Iterator[None]:
    try:
        # Standard output is the report, which a model's `print` would corrupt.
        with naming_missing_library(name), printing_to_stderr():
            yield
    except FairgateError:
        raise
    except (Exception, SystemExit) as error:
        raise ModelError(f"{name}: {message(error)}") from error
