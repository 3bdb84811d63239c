"""Opens the path, URI or table that `--engine spark` is given."""

import re
from contextlib import suppress
from pathlib import Path

from pyspark.errors import ParseException
from pyspark.sql import DataFrame, SparkSession

from fairgate.plugin_api import DataError
from fairgate.plugin_api.data import Request, Stream

from .failures import explaining
from .folders import literally, read_files
from .reading import read_frame
from .sessions import EVERY_FILE, current_session, set_to

_FILE_FORMATS = ("parquet", "orc", "avro")
_TABLE_FORMATS = ("delta", "iceberg", "hudi")
_UNTYPED_FILE = r"\.(csv|tsv|txt|jsonl?|xls[xm])(\.gz)?$"


def read_named(place: Path | str, request: Request) -> Stream:
    form = _format(place, request)
    with explaining(request.name), set_to(session := current_session(), EVERY_FILE):
        if isinstance(place, Path):
            place = literally(f"file://{place.resolve()}")
        elif ":/" not in place:
            return read_frame(_table(session, place, request.name), request)
        if form in _TABLE_FORMATS:
            return read_frame(session.read.load(place, form), request)
        return read_files(session, place, form, request)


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


def _table(session: SparkSession, table: str, name: str) -> DataFrame:
    """The catalogue is asked first, since `table` would also read the files of csv.`folder`."""
    with suppress(ParseException):
        if session.catalog.tableExists(table):
            return session.table(table)
    raise DataError(
        f"{name}: there is no such file, folder or table. Check the name, and write a path in "
        "the cluster's storage as a URI, such as s3a://bucket/book."
    )
