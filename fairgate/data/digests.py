"""SHA-256 digests that tie the evidence to its inputs."""

import hashlib
import os
from pathlib import Path

import numpy as np
import pyarrow as pa

from fairgate.data.dataset import Dataset
from fairgate.data.folders import data_files


def file_digest(path: Path) -> str:
    """The same as `sha256sum` gives."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def path_digest(path: Path) -> str:
    """A folder's is that of the list that `sha256sum` prints for its data files, sorted by name."""
    if not path.is_dir():
        return file_digest(path)
    listing = "".join(
        f"{file_digest(file)}  {file.relative_to(path).as_posix()}\n" for file in data_files(path)
    )
    return hashlib.sha256(os.fsencode(listing)).hexdigest()


def content_digest(dataset: Dataset) -> str:
    """For data with no file: the columns that were used, however they are chunked or encoded."""
    digest = hashlib.sha256()
    for name in sorted(dataset.table.columns):
        kind = dataset.arrow(name).type
        if pa.types.is_integer(kind) or pa.types.is_floating(kind):
            numbers = dataset.numbers(name)
            names, values = [], np.where(np.isnan(numbers), np.nan, numbers).astype("<f8")
        else:
            labels = dataset.labels(name)
            names, values = labels.names, labels.codes.astype("<i4")
        digest.update(ascii((name, len(values), names)).encode())
        digest.update(values.data)
    return digest.hexdigest()
