"""Reads a file, or a folder of them, so that its rows are those that the local reader gives."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote

from pyspark.errors import AnalysisException, IllegalArgumentException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as f

from fairgate.plugin_api import DataError
from fairgate.plugin_api.data import NOT_PLAIN, Request, Stream

from .reading import by_position, read_frame
from .sessions import set_to

# Spark would otherwise read the folder `postcode=01000` as 1000.
_KEYS_AS_TEXT = {"spark.sql.sources.partitionColumnTypeInference.enabled": "false"}
# Spark passes over such a file without a word.
_UNFINISHED = {"*._COPYING_": "holds a file that is still being copied"}
_DEEPEST_PARTITION = 6
_KEY = re.compile(r"/([^/=]+)=")


def literally(uri: str) -> str:
    """Spark would take these characters for a pattern, and read other files."""
    return re.sub(r"([\\*?\[\]{}])", r"\\\1", uri)


def read_files(session: SparkSession, uri: str, form: str, request: Request) -> Stream:
    _refuse_tables(session, uri, request.name)
    files = session.read.load(uri, form, mergeSchema=True, recursiveFileLookup=True)
    _refuse_gaps(files, form, request)
    if request.count_in(files.columns) == len({each.name for each in request.columns}):
        return read_frame(files, request)
    _refuse_shadowed(files, uri, request)
    with set_to(session, _KEYS_AS_TEXT):
        keyed = session.read.load(uri, form, mergeSchema=True)
    stream = read_frame(keyed, request, untyped=set(keyed.columns) - set(files.columns))
    if stream.rows != (rows := files.count()):
        raise DataError(
            f"{request.name}: Spark would read only {stream.rows:,} of its {rows:,} rows, as not "
            "every file is in folders named KEY=VALUE. Move the files, or rename the folders."
        )
    return stream


def _refuse_tables(session: SparkSession, folder: str, name: str) -> None:
    for child, problem in (NOT_PLAIN | _UNFINISHED).items():
        deeper = ",".join("*/" * (depth + 1) + child for depth in range(_DEEPEST_PARTITION))
        if _exists(session, f"{folder}/{child}") or _exists(session, f"{folder}/{{{deeper}}}"):
            raise DataError(
                f"{name}: the folder {problem}. Export the table anew, or if it has a format of "
                "its own, name that, as in `data: {format: delta}`."
            )


def _exists(session: SparkSession, pattern: str) -> bool:
    """Hadoop cannot match a pattern against a name that holds a colon."""
    with suppress(AnalysisException, IllegalArgumentException):
        # Spark logs the absence of a single path. Spark Connect looks only when asked.
        session.read.load([pattern] * 2, "binaryFile").inputFiles()
        return True
    return False


def _refuse_shadowed(files: DataFrame, uri: str, request: Request) -> None:
    """Once Spark reads the folders' names, it prefers them to a column that the files hold."""
    keys = {key.casefold() for file in files.inputFiles() for key in _KEY.findall(unquote(file))}
    keys -= {key.casefold() for key in _KEY.findall(uri)}
    for name in files.columns:
        if name.casefold() in keys and request.count_in([name]):
            raise DataError(
                f"{request.name}: {name!r} is both a column of its files and a name of its "
                "folders, and Spark would read only the folders. Keep it in one place."
            )


def _refuse_gaps(files: DataFrame, form: str, request: Request) -> None:
    """Spark gives blanks for a column that a file lacks, and nothing for a file of no bytes."""
    if len(listed := files.inputFiles()) < 2:
        return
    any_of = replace(request, columns=[replace(each, is_optional=True) for each in request.columns])
    positions = sorted(set(any_of.match(files.columns).values()))
    numbered, columns = by_position(files, positions)
    fewest = f.least(f.lit(1), f.lit(1), *map(f.count, columns)).alias("fewest")
    counts = numbered.groupBy(f.input_file_name().alias("file")).agg(fewest)
    filled = {row.file for row in counts.collect() if row.fewest}
    for file in map(unquote, sorted(set(listed) - filled)):
        own: list[str] = []
        with suppress(AnalysisException):
            own = files.sparkSession.read.load(literally(file), form).columns
        if lacking := [files.columns[at] for at in positions if files.columns[at] not in own]:
            raise DataError(
                f"{request.name}: {PurePosixPath(file).name} has no column {lacking[0]!r}, which "
                "other files have. Export it again, or remove it."
            )
