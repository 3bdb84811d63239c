"""What a release wrote must open for ever. Add a folder for each new format, and change none."""

import shutil

import pytest

from tests.books import ROOT, approvals, gate

RELEASED = sorted((ROOT / "tests" / "evidence" / "released").glob("format-*"))


@pytest.mark.parametrize("released", RELEASED, ids=lambda folder: folder.name)
def test_a_released_archive_still_opens(released, command, tmp_path):
    shutil.copytree(released, tmp_path, dirs_exist_ok=True)
    (old,) = tmp_path.glob("archive/entries/*/bundle")
    head = (tmp_path / "head.txt").read_text().strip()
    gate(approvals()).save("new")
    for arguments in (
        ["verify", old, "--key", "gate.key.pub", "--reviewer", "reviewer.key.pub"],
        ["archive", "verify", "archive", "--key", "gate.key.pub"],
        ["diff", old, "new", "--strict"],
        ["archive", "add", "archive", "new"],
        ["archive", "verify", "archive", "--head", head],
        ["archive", "list", "archive", "--page", "trends.html"],
    ):
        ran = command(*arguments)
        assert ran.code == 0, ran
