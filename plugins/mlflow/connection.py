"""The one way in to MLflow: telemetry off, and its failures as errors that a user can act on."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from textwrap import shorten
from typing import Any

from fairgate.errors import FairgateError

# MLflow would retry a server that is down for four minutes, draw a bar for every download, and
# print the server's address, with any password in it.
_DEFAULTS = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@|\?\S+")


def import_mlflow() -> Any:
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    try:
        import mlflow
    except ImportError as error:
        raise FairgateError(
            'MLflow is not installed. In a clone of fairgate, run `pip install ".[mlflow]"`.'
        ) from error
    return mlflow


@contextmanager
def connected(place: str, action: str) -> Iterator[Any]:
    """A client. Whatever goes wrong in the block is reported as a failure to do `action`."""
    mlflow = import_mlflow()
    # Left to itself, MLflow would create an empty database in the working directory.
    if not mlflow.is_tracking_uri_set():
        raise FairgateError(f"{place}: no MLflow server is named. Set MLFLOW_TRACKING_URI.")
    added = {name: value for name, value in _DEFAULTS.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield mlflow.MlflowClient()
    except FairgateError:
        raise
    # Each artefact store raises its own library's errors.
    except Exception as error:
        cause = shorten(_CREDENTIALS.sub("", str(error)), 300, placeholder="").rstrip(".")
        raise FairgateError(
            f"{place}: cannot {action}: {cause}. Check the name, MLFLOW_TRACKING_URI and this "
            "account's permissions."
        ) from error
    finally:
        for name in added:
            os.environ.pop(name, None)
