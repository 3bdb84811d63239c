import json
import os
from hashlib import sha256

import pytest

import fairgate
from tests.books import FOUR_FIFTHS, approvals, gate, policy, write_gate


def test_checksums_cover_every_other_file(tmp_path):
    folder = gate(approvals()).save(tmp_path / "bundle")
    names = ["policy.yaml", "report.html", "result.json"]
    sums = [f"{sha256((folder / name).read_bytes()).hexdigest()}  {name}" for name in names]
    assert (folder / "SHA256SUMS").read_text().splitlines() == sums
    assert sorted(path.name for path in folder.iterdir()) == ["SHA256SUMS", *names]


def test_digests_are_those_of_the_files(tmp_path):
    path = write_gate(tmp_path)
    folder = fairgate.check(path).save(tmp_path / "bundle")
    result = json.loads((folder / "result.json").read_text())
    recorded = [
        result["policy"]["sha256"],
        result["data"]["sha256"],
        result["policy"]["resolved_sha256"],
    ]
    files = [path, tmp_path / "book.csv", folder / "policy.yaml"]
    assert recorded == [sha256(file.read_bytes()).hexdigest() for file in files]


def test_a_frames_digest_follows_its_content_and_not_its_dtypes():
    book = approvals()
    recoded = book.astype({"sex": "category", "approved": "Int8"})
    changed = book.assign(approved=book.approved.mask(book.index == 0, 0))
    first, second, third = (gate(each).data.sha256 for each in (book, recoded, changed))
    assert first == second != third


def test_the_resolved_policy_gives_the_same_findings(tmp_path):
    check = FOUR_FIFTHS | {"warn": {"min": 0.9}, "where": {"sex": ["male", "female"]}}
    first = fairgate.check(write_gate(tmp_path, check=check))
    folder = first.save(tmp_path / "bundle")
    again = fairgate.check(folder / "policy.yaml", data=tmp_path / "book.csv")
    assert (again.checks, again.resolved_policy) == (first.checks, first.resolved_policy)


def test_no_local_path_is_in_the_bundle(tmp_path):
    write_gate(tmp_path)
    folder = fairgate.check(policy(data=tmp_path / "book.csv")).save(tmp_path / "bundle")
    assert [path.name for path in folder.iterdir() if tmp_path.name in path.read_text()] == []


def test_a_bundle_is_never_written_over_another(tmp_path):
    folder = gate(approvals()).save(tmp_path / "bundle")
    before = (folder / "result.json").read_bytes()
    with pytest.raises(fairgate.FairgateError, match="never overwritten"):
        gate(approvals({"a": (5, 50), "b": (5, 50)})).save(folder)
    assert (folder / "result.json").read_bytes() == before


def test_a_full_disk_leaves_nothing_behind(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(fairgate.FairgateError, match="No space left"):
        gate(approvals()).save(tmp_path / "bundle")
    assert list(tmp_path.iterdir()) == []


def test_the_python_result():
    failed, passed = gate(approvals()), gate(approvals(), FOUR_FIFTHS | {"min": 0.3})
    assert (failed.passed, bool(failed), passed.passed) == (False, False, True)
    passed.raise_for_verdict()
    with pytest.raises(fairgate.BlockedError, match="female against male"):
        failed.raise_for_verdict()
    (row,) = failed.to_frame().to_dict("records")
    assert (row["check"], row["group"], row["verdict"]) == ("gate", "female", "fail")
    assert failed._repr_html_().startswith("<iframe sandbox")


def test_a_bundle_is_not_written_inside_another(tmp_path):
    result = gate(approvals())
    first = result.save(tmp_path / "first")
    with pytest.raises(fairgate.FairgateError, match="inside a bundle"):
        result.save(first / "evidence" / "second")
    assert not (first / "evidence").exists()
