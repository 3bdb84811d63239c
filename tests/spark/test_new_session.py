"""The session that fairgate starts when there is none."""

from tests.books import approvals, write_gate
from tests.spark.frames import ON_SPARK, QUICK_JAVA, check_apart

pytestmark = ON_SPARK

SHOW_SETTINGS = """
from pyspark.sql import SparkSession
session = SparkSession.active()
print("page", session.sparkContext.uiWebUrl, file=sys.stderr)
print("bound to", session.conf.get("spark.driver.bindAddress"), file=sys.stderr)
"""


def test_it_prints_nothing_serves_no_page_and_leaves_no_files(tmp_path):
    policy = write_gate(tmp_path)
    before = set(tmp_path.iterdir())
    options = f"--driver-java-options '{QUICK_JAVA} -XX:+PrintCommandLineFlags' pyspark-shell"
    ran = check_apart(policy, "absent", SHOW_SETTINGS, PYSPARK_SUBMIT_ARGS=options)
    assert "no such file, folder or table" in ran.stderr
    assert (ran.stdout, "PrintCommandLineFlags" in ran.stderr) == ("", True)
    assert "page None\nbound to 127.0.0.1" in ran.stderr
    assert set(tmp_path.iterdir()) == before


def test_a_missing_java_is_named(tmp_path):
    approvals().to_parquet(tmp_path / "book.parquet")
    ran = check_apart(write_gate(tmp_path), "book.parquet", JAVA_HOME=str(tmp_path))
    assert (ran.returncode, "Traceback" in ran.stderr) == (2, False)
    assert "Install Java 17" in ran.stderr
