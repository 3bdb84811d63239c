"""`--engine spark`, for a path, a URI or a table."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

import fairgate
from fairgate import DataError
from tests.books import approvals, gate, policy, write_gate
from tests.spark.frames import ON_SPARK, check_apart, digest_of, partitioned

pytestmark = ON_SPARK


def on_spark(data, **sections):
    return fairgate.check(policy(**sections), data, engine="spark")


def test_a_tables_bundle_replays_on_the_same_rows_wherever_they_are(spark, command, tmp_path):
    partitioned(spark, approvals(), [300]).createOrReplaceTempView("applications")
    Path("policy.yaml").write_text(yaml.safe_dump(policy(data="applications")))
    ran = command("check", "policy.yaml", "--engine", "spark", "--out", "bundle")
    assert (ran.code, "1,000 rows of applications" in ran.out) == (1, True)

    approvals()[::-1].to_parquet(path := tmp_path / "book.parquet")
    replayed = command("verify", "bundle", "--replay", "--data", path.as_uri())
    assert (replayed.code, "every finding agrees" in replayed.out) == (0, True)

    approvals({"male": (301, 500), "female": (150, 500)}).to_parquet("other.parquet")
    replayed = command("verify", "bundle", "--replay", "--data", "other.parquet")
    assert replayed.code == 1
    assert "other.parquet is not the data that the bundle records" in replayed.out + replayed.err


def test_a_folder_is_read_as_it_is_locally_and_the_bundle_has_only_its_name(spark, tmp_path):
    rows = approvals({"01": (300, 500), "1": (150, 500)})
    pq.write_to_dataset(pa.table(rows), folder := tmp_path / "book[12]", ["sex"])
    approvals().to_parquet(tmp_path / "book1")
    result = on_spark(folder)
    assert result.checks == gate(folder).checks
    assert len(result.checks[0].findings) == len(gate(rows).checks[0].findings)
    for file in result.save(tmp_path / "bundle").iterdir():
        assert str(tmp_path) not in file.read_text()
    assert json.loads((tmp_path / "bundle/result.json").read_text())["data"]["file"] == "book[12]"


def test_spark_connect_gives_the_local_findings_and_the_same_digest(spark, tmp_path):
    pq.write_to_dataset(pa.table(approvals()), folder := tmp_path / "book", ["sex"])
    server = f"sc://127.0.0.1:{spark.conf.get('spark.connect.grpc.binding.port')}"
    ran = check_apart(written := write_gate(tmp_path), "book", SPARK_REMOTE=server)
    assert ran.returncode == 1, ran.stderr
    result = json.loads(ran.stdout)
    assert result["checks"] == fairgate.check(written, folder).model_dump(mode="json")["checks"]
    assert result["data"]["sha256"] == digest_of(partitioned(spark, approvals()))


def write(folder, files):
    for name, rows in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch() if rows is None else rows.to_parquet(folder / name, index=False)
    return folder


NO_SEX = approvals().drop(columns="sex")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a": approvals(), "_delta_log/0.json": None}, "is a Delta table"),
        ({"d=1/a": approvals(), "d=2/_temporary/0": None}, "still being written"),
        ({"d=1/a": approvals(), "d=1/b._COPYING_": approvals()}, "still being copied"),
        ({"approved=1/sex=male/a": NO_SEX}, "'approved' is both a column of its files and"),
        ({"a": NO_SEX, "sex=male/a": NO_SEX}, "would read only 1,000 of its 2,000 rows"),
        ({"a": approvals(), "b [1]": NO_SEX}, r"b \[1\] has no column 'sex'"),
        ({"a": approvals(), "b": None}, "b has no column"),
    ],
)
def test_a_folder_that_spark_would_misread_is_refused(spark, tmp_path, files, message):
    with pytest.raises(DataError, match=message):
        on_spark(write(tmp_path, files).as_uri())


def test_every_file_is_read_and_its_own_column_comes_before_its_folders(spark, tmp_path):
    rows = approvals()
    blank = rows.assign(sex=None).astype({"sex": "string"})
    files = {"at=10:00/a": rows, "late/a": rows[:0], "late/b 100%": blank, "sex=male/a": rows}
    result = on_spark(write(tmp_path, files))
    assert (result.data.rows, result.checks) == (3000, gate(tmp_path).checks)


def test_a_session_that_passes_over_broken_files_does_not_for_the_gate(spark, tmp_path):
    (write(tmp_path, {"a": approvals()}) / "b").write_text("cut short")
    spark.conf.set(setting := "spark.sql.files.ignoreCorruptFiles", "true")
    try:
        with pytest.raises(DataError, match="not every file is Parquet"):
            gate(spark.read.schema("sex string, approved long").parquet(str(tmp_path)))
        assert spark.conf.get(setting) == "true"
    finally:
        spark.conf.unset(setting)


def test_a_name_is_never_sql_or_a_way_round_the_formats(spark, tmp_path):
    approvals().to_csv(tmp_path / "rows")
    for name in ("absent", "book; DROP TABLE book", "(SELECT 1)", f"csv.`{tmp_path}/rows`"):
        with pytest.raises(DataError, match="no such file, folder or table"):
            on_spark(name)
    with pytest.raises(DataError, match=r"^absent: Spark finds nothing there"):
        on_spark((tmp_path / "absent").as_uri())
    with pytest.raises(DataError, match="no reader for this format"):
        fairgate.check(policy(data={"path": tmp_path, "format": "delta"}), engine="spark")
