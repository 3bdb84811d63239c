"""Opens the path, URI or table that `--engine spark` is given."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote

from pyspark.errors import AnalysisException, ParseException, PySparkRuntimeError
from pyspark.sql import DataFrame, DataFrameReader, SparkSession

from fairgate.plugin_api import DataError
from fairgate.plugin_api.data import NOT_PLAIN, Request, Stream

from .failures import explaining, is_debugging
from .reading import read_frame

_FILE_FORMATS = ("parquet", "orc", "avro")
_TABLE_FORMATS = ("delta", "iceberg", "hudi")
_UNTYPED_FILE = r"\.(csv|tsv|txt|jsonl?|xls[xm])(\.gz)?$"
_PARTITION_TYPES = "spark.sql.sources.partitionColumnTypeInference.enabled"


def read_named(place: Path | str, request: Request) -> Stream:
    form = _format(place, request)
    with explaining(request.name):
        session = _session()
        if isinstance(place, Path):
            # Spark would take these characters for a pattern, and read other files.
            place = "file://" + re.sub(r"([\\*?\[\]{}])", r"\\\1", str(place.resolve()))
        elif ":/" not in place:
            return read_frame(_table(session, place, request.name), request)
        if form in _TABLE_FORMATS:
            return read_frame(_reader(session, form).load(place), request)
        _refuse_tables(session, place, request.name)
        with _partitions_as_text(session):
            frame = _reader(session, form).option("mergeSchema", True).load(place)
            files = frame.inputFiles()
            _refuse_unread_files(session, place, request.name, len(files))
        keys = [
            unquote(unquote(key)) for file in files[:1] for key in re.findall("/([^/=]+)=", file)
        ]
        return read_frame(frame, request, untyped=keys)


def _format(place: Path | str, request: Request) -> str:
    """Only formats that state their types. Spark reads the others by guesswork."""
    suffix = re.search(_UNTYPED_FILE, request.name.lower())
    is_file = isinstance(place, Path) or ":/" in place
    form = request.spec.format or (suffix[1] if suffix and is_file else "parquet")
    if form not in (known := (*_FILE_FORMATS, *_TABLE_FORMATS)):
        raise DataError(
            f"{request.name}: the Spark engine reads {', '.join(known)} and tables, but not "
            f"{form!r}. Spark can misread text files without a word, as it does decimal commas "
            "and short rows. Leave out --engine, or save the data as Parquet."
        )
    return form


def _session() -> SparkSession:
    """One that is running is used as it is. A new one is configured as `spark-submit` would."""
    with suppress(PySparkRuntimeError):
        return SparkSession.active()
    builder = SparkSession.builder.appName("fairgate").config("spark.ui.showConsoleProgress", False)
    if not is_debugging():
        # Spark's logs quote the values that a task failed on.
        builder = builder.config("spark.log.level", "OFF")
    session = builder.getOrCreate()
    context = getattr(session, "sparkContext", None)
    if context and context.master.startswith("local") and "PYSPARK_PYTHON" not in os.environ:
        # The default is the first Python on the PATH, which may not have fairgate.
        context.pythonExec = sys.executable
    return session


def _table(session: SparkSession, table: str, name: str) -> DataFrame:
    """The catalogue is asked first, since `table` would also read the files of csv.`folder`."""
    with suppress(ParseException):
        if session.catalog.tableExists(table):
            return _strict(session.read).table(table)
    raise DataError(
        f"{name}: there is no such file, folder or table. Check the name, and write a path in "
        "the cluster's storage as a URI, such as s3a://bucket/book."
    )


def _reader(session: SparkSession, form: str) -> DataFrameReader:
    return _strict(session.read.format(form))


def _strict(reader: DataFrameReader) -> DataFrameReader:
    """A session may be set to pass over files that it cannot read."""
    return reader.options(ignoreCorruptFiles=False, ignoreMissingFiles=False)


@contextmanager
def _partitions_as_text(session: SparkSession) -> Iterator[None]:
    """Spark would otherwise read the folder `postcode=01000` as 1000."""
    before = session.conf.get(_PARTITION_TYPES)
    session.conf.set(_PARTITION_TYPES, False)
    try:
        yield
    finally:
        session.conf.set(_PARTITION_TYPES, before)


def _refuse_tables(session: SparkSession, folder: str, name: str) -> None:
    for child, problem in NOT_PLAIN.items():
        with suppress(AnalysisException):
            # As a pattern, its absence is not logged. Spark Connect looks only when asked.
            session.read.format("binaryFile").load(f"{folder}/{{{child}}}").inputFiles()
            raise DataError(
                f"{name}: the folder {problem}. Name its format, as in `data: {{format: delta}}`, "
                "or export the table anew."
            )


def _refuse_unread_files(session: SparkSession, folder: str, name: str, read: int) -> None:
    everything = session.read.format("binaryFile").option("recursiveFileLookup", True).load(folder)
    if (count := len(everything.inputFiles())) > read:
        raise DataError(
            f"{name}: Spark would read only {read:,} of its {count:,} files, as it enters no "
            "folder that is not named KEY=VALUE. Move the files, or rename the folders."
        )
