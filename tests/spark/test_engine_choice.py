"""What is settled before Spark starts."""

import pickle
import sys

import pytest

import fairgate
from fairgate import DataError, FairgateError
from fairgate.data.locating import Located
from fairgate.registry import installed
from tests.books import approvals, policy, write_gate
from tests.cli.test_plugins import imports


@pytest.mark.parametrize(
    ("place", "file"),
    [
        ("s3a://bucket/loans/book/", "book"),
        ("s3a://key:se/cret@bucket", "s3a"),
        ("abfss://box@account.invalid/book.parquet?sig=a/b", "book.parquet"),
        ("hdfs://node.invalid:8020", "hdfs"),
        ("S3A://key:secret@bucket", "S3A"),
        ("jdbc:sqlserver://node.invalid/loans;password=secret", "loans"),
        ("dbfs:/mnt/book", "book"),
        ("risk.retail.loans", "risk.retail.loans"),
    ],
)
def test_the_recorded_name_has_no_host_or_secret(place, file):
    assert Located(installed().engines["spark"], place).file == file


def test_an_engine_must_be_known_and_suit_the_data():
    with pytest.raises(DataError, match="Did you mean 'spark'"):
        fairgate.check(policy(), "book", engine="sprak")
    with pytest.raises(DataError, match="cannot read a DataFrame that is held on this machine"):
        fairgate.check(policy(), approvals(), engine="spark")
    with pytest.raises(DataError, match="Pass --engine"):
        fairgate.check(policy(), "file:///book")


@pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")
def test_text_files_are_left_to_the_local_reader(tmp_path):
    with pytest.raises(DataError, match=r"not 'csv'.*Leave out --engine"):
        fairgate.check(write_gate(tmp_path), engine="spark")


def test_a_missing_pyspark_is_named_with_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    with pytest.raises(FairgateError, match=r'pip install "\.\[spark\]"'):
        fairgate.check(write_gate(tmp_path), engine="spark")


def test_the_registry_travels_as_a_reference():
    assert pickle.loads(pickle.dumps(installed())) is installed()


def test_the_plugin_imports_only_the_public_interface():
    used = {name for name in imports("plugins/spark") if name.startswith("fairgate.")}
    assert used
    assert [name for name in used if not name.startswith("fairgate.plugin_api.")] == []
