import socket
import sys
from pathlib import Path

import pytest

from tests.spark.frames import QUICK_JAVA

SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.extraJavaOptions": QUICK_JAVA,
    "spark.executor.extraJavaOptions": QUICK_JAVA,
    "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
    "spark.connect.grpc.binding.address": "127.0.0.1",
    "spark.log.level": "OFF",
    "spark.task.maxFailures": "1",
    "spark.locality.wait": "0",
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "170",
    "spark.sql.session.timeZone": "Asia/Tokyo",
}


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """Two executors, each a process of its own, all on loopback."""
    import pyspark
    from pyspark.sql import SparkSession

    # A local cluster keeps its workers' files in Spark's home, so it is given one of links.
    home = tmp_path_factory.mktemp("spark")
    for name in ("bin", "jars"):
        (home / name).symlink_to(Path(pyspark.__file__).parent / name)
    settings = SETTINGS | {"spark.sql.warehouse.dir": str(home / "warehouse")}
    with socket.create_server(("127.0.0.1", 0)) as free:
        settings["spark.connect.grpc.binding.port"] = free.getsockname()[1]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", str(home))
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        builder = SparkSession.builder.master("local-cluster[2,1,1024]")
        session = builder.config(map=settings).getOrCreate()
    yield session
    session.stop()
