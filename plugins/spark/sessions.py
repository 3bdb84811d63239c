"""Finds or starts a session, and holds its settings for a while."""

import atexit
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkRuntimeError
from pyspark.sql import SparkSession

from .failures import is_debugging

EVERY_FILE = {
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
}
"""A session may be set to pass over files that it cannot read."""

_STDOUT, _STDERR = 1, 2


def current_session() -> SparkSession:
    """One that is running is used as it is. A new one is configured as `spark-submit` would."""
    with suppress(PySparkRuntimeError):
        return SparkSession.active()
    if "SPARK_REMOTE" in os.environ:
        return SparkSession.builder.getOrCreate()
    is_local = _start_java().startswith("local")
    session = SparkSession.builder.config(conf=_settings(is_local)).getOrCreate()
    context = getattr(session, "sparkContext", None)
    if context and is_local and "PYSPARK_PYTHON" not in os.environ:
        # The default is the first Python on the PATH, which may not have fairgate.
        context.pythonExec = sys.executable
    return session


def _start_java() -> str:
    """Gives the master. Java's output, as when it fetches a connector, would spoil a report."""
    own = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        return str(SparkContext.getSystemProperty("spark.master"))
    finally:
        os.dup2(own, _STDOUT)
        os.close(own)


def _settings(is_local: bool) -> SparkConf:
    settings = SparkConf().setAppName("fairgate").set("spark.ui.showConsoleProgress", "false")
    # Spark's web page and its driver's ports ask for no password.
    settings.setIfMissing("spark.ui.enabled", "false")
    for key in ("spark.driver.host", "spark.driver.bindAddress") if is_local else ():
        settings.setIfMissing(key, "127.0.0.1")
    if settings.get("spark.sql.catalogImplementation") != "hive":
        # Looking a table up would otherwise make `spark-warehouse` in the working folder.
        warehouse = Path(mkdtemp(prefix="warehouse-"))
        atexit.register(_remove_if_empty, warehouse)
        settings.setIfMissing("spark.sql.warehouse.dir", warehouse.as_uri())
    if not is_debugging():
        # Spark's logs quote the values that a task failed on.
        settings.set("spark.log.level", "OFF")
    return settings


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def set_to(session: SparkSession, settings: dict[str, str]) -> Iterator[None]:
    with ExitStack() as undo:
        for key, value in settings.items():
            if (before := session.conf.get(key, None)) != value:
                session.conf.set(key, value)
                if before is None:
                    undo.callback(session.conf.unset, key)
                else:
                    undo.callback(session.conf.set, key, before)
        yield
