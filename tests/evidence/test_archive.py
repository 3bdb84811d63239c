import errno
import json
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import pytest

from fairgate import FairgateError
from fairgate.archive.adding import add_bundle
from fairgate.archive.verifying import verify_archive
from fairgate.evidence.keys import generate_keys
from tests.books import approvals, gate


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Eight bundles, a month apart, of which the odd ones fail. The first three are archived."""
    folder = tmp_path_factory.mktemp("made")
    for name in ("gate.key", "reviewer.key"):
        generate_keys(folder / name)
    results = gate(approvals({"m": (600, 900), "f": (600, 900)})), gate(approvals())
    for number in range(8):
        changes = {
            "name": f"model-{number // 2}",
            "created": datetime(2026, number + 1, 1, tzinfo=UTC),
        }
        result = results[number % 2].model_copy(update=changes)
        result.save(folder / f"b{number}", sign=folder / "gate.key")
    for number in range(3):
        add_bundle(folder / "archive", folder / f"b{number}")
    return folder


@pytest.fixture
def archive(made, tmp_path):
    shutil.copytree(made, tmp_path, dirs_exist_ok=True)
    return tmp_path / "archive"


def entry(archive, number):
    (folder,) = archive.glob(f"entries/{number:06}-*")
    return folder


def test_add_prints_the_head_and_is_idempotent(archive, command):
    head = command("archive", "add", archive, "b3", "--key", "gate.key.pub").out.strip()
    again = command("archive", "add", archive, "b0")
    assert (again.out.strip(), again.err.split()[0]) == (head, "Already")
    command("archive", "add", archive, "b4")
    ran = command("archive", "verify", archive, "--head", head, "--key", "gate.key.pub")
    assert (ran.code, "with 5 entries" in ran.out, "entry 4" in ran.out) == (0, True, True)
    assert command("archive", "verify", archive, "--key", "reviewer.key.pub").code == 1


def test_a_bundle_that_does_not_verify_is_not_added(archive, command, tmp_path):
    (tmp_path / "b3" / "report.html").write_text("all is well")
    assert command("archive", "add", archive, "b3").code == 1
    assert command("archive", "add", archive, "b4", "--key", "reviewer.key.pub").code == 1
    assert len(verify_archive(archive).entries) == 3


LEDGER_DAMAGE = {
    **{f"remove {n}": lambda lines, n=n: lines[:n] + lines[n + 1 :] for n in range(3)},
    **{
        f"backdate {n}": lambda lines, n=n: [
            line.replace(b'"added":"2', b'"added":"1') if index == n else line
            for index, line in enumerate(lines)
        ]
        for n in range(3)
    },
    "change a verdict": lambda lines: [line.replace(b"fail", b"pass") for line in lines],
    "reorder": lambda lines: [lines[0], lines[2], lines[1]],
    "repeat": lambda lines: [*lines, lines[-1]],
    "empty": lambda _: [],
    "cut a line": lambda lines: [*lines[:2], lines[2][:-1]],
    "append": lambda lines: [*lines, b"{"],
}


@pytest.mark.parametrize("damage", LEDGER_DAMAGE)
def test_damage_to_the_ledger_is_detected(archive, command, damage):
    ledger = archive / "ledger.jsonl"
    ledger.write_bytes(b"".join(LEDGER_DAMAGE[damage](ledger.read_bytes().splitlines(True))))
    assert command("archive", "verify", archive).code == 1
    command("archive", "add", archive, "b3")
    assert command("archive", "verify", archive).code == 1


def replace_bundle(archive):
    shutil.rmtree(entry(archive, 2) / "bundle")
    shutil.copytree("b4", entry(archive, 2) / "bundle")


@pytest.mark.parametrize(
    "damage",
    [
        replace_bundle,
        lambda archive: shutil.rmtree(entry(archive, 2)),
        lambda archive: (entry(archive, 2) / "bundle" / "report.html").write_text(""),
        lambda archive: (archive / "ledger.jsonl").unlink(),
    ],
)
def test_damage_to_the_files_is_detected(archive, command, damage):
    damage(archive)
    assert command("archive", "verify", archive).code == 1


def test_only_the_head_shows_a_clean_cut(archive, command):
    head, ledger = verify_archive(archive).head, archive / "ledger.jsonl"
    ledger.write_bytes(b"".join(ledger.read_bytes().splitlines(True)[:2]))
    shutil.rmtree(entry(archive, 3))
    assert "Complete  not checked" in command("archive", "verify", archive).out
    assert command("archive", "verify", archive, "--head", head).code == 1
    assert command("archive", "verify", archive, "--head", "").code == 2


def test_sign_offs_are_archived(archive, command):
    command("sign-off", "b0", "--key", "reviewer.key", "--role", "Audit")
    command("archive", "add", archive, "b0")
    kept = entry(archive, 4)
    assert command("verify", kept / "bundle", "--reviewer", "reviewer.key.pub").code == 0
    shutil.rmtree(kept / "bundle.sign-offs")
    assert "sign-off was changed or removed" in command("archive", "verify", archive).out


def test_eight_adds_at_once_lose_nothing(archive, tmp_path):
    script = (
        "import sys, pathlib; from fairgate.archive.adding import add_bundle; print(flush=True)\n"
        "input(); print(add_bundle(*map(pathlib.Path, sys.argv[1:])).head)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": tmp_path}
    adds = [
        subprocess.Popen([sys.executable, "-c", script, "new", f"b{n}"], **pipes) for n in range(8)
    ]
    for add in adds:
        add.stdout.readline()
    for add in adds:
        print(file=add.stdin, flush=True)
    heads = {add.communicate()[0].strip() for add in adds}
    entries = verify_archive(tmp_path / "new").entries
    assert {each.sha256 for each in entries} == heads
    assert len({each.line.bundle for each in entries}) == 8


def stop_at(patch, step, stop):
    """Calls `stop` before the given step that changes the disk. A write stops half way."""
    steps = count()

    def stopping(function):
        return lambda *given, **named: stop() if next(steps) == step else function(*given, **named)

    def half_written(descriptor):
        if next(steps) == step:
            status = os.fstat(descriptor)
            if status.st_mode & 0o100000 and status.st_size:
                os.ftruncate(descriptor, max(status.st_size - 50, 0))
            stop()

    for name in ("mkdir", "touch", "rename", "replace", "unlink"):
        patch.setattr(Path, name, stopping(getattr(Path, name)))
    patch.setattr(os, "fsync", half_written)


@pytest.mark.parametrize("cause", ["kill", "full disk"])
def test_an_add_stopped_at_any_step_leaves_a_valid_archive(archive, command, tmp_path, cause):
    command("sign-off", "b3", "--key", "reviewer.key", "--role", "Audit")
    head, lengths = verify_archive(archive).head, set()
    for step in count():
        trial, left = shutil.copytree(archive, tmp_path / f"trial{step}"), tmp_path / f"left{step}"

        def stop(trial=trial, left=left):
            # A kill runs no clean-up, so it leaves what is on the disk at this moment.
            shutil.copytree(trial, left)
            raise OSError(errno.ENOSPC, "No space left on device")

        with pytest.MonkeyPatch.context() as patch:
            stop_at(patch, step, stop)
            try:
                add_bundle(trial, tmp_path / "b3")
            except FairgateError as error:
                assert "No space left" in str(error)  # noqa: PT017
        if not left.exists():
            break
        remains = left if cause == "kill" else trial
        lengths.add(len(verify_archive(remains, head).entries))
        for name in ("b4", "b3"):
            add_bundle(remains, tmp_path / name)
        assert len(verify_archive(remains, head).entries) == 5
        assert len(list((remains / "entries").iterdir())) == 5
    assert (step > 20, lengths) == (True, {3, 4})


@pytest.mark.parametrize(
    ("filters", "numbers"),
    [
        ([], [1, 2, 3]),
        (["--model", "model-0"], [1, 2]),
        (["--verdict", "fail"], [2]),
        (["--since", "2026-02-01"], [2, 3]),
        (["--until", "2026-02-01", "--verdict", "pass"], [1]),
        (["--model", "model"], []),
    ],
)
def test_list_filters(archive, command, filters, numbers):
    rows = json.loads(command("archive", "list", archive, "--format", "json", *filters).out)
    assert [row["number"] for row in rows] == numbers
    assert len(command("archive", "list", archive, *filters).out.splitlines()) == len(numbers) + 1


def test_the_page_shows_verified_figures_and_text_stays_text(archive, command, tmp_path):
    gate(approvals({"<b>": (100, 500), "m": (400, 500)}), name="<i>\x1b").save("odd")
    command("archive", "add", archive, "odd")
    assert "\x1b" not in command("archive", "list", archive, "--page", "page.html").out
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert ("0.5 (sex: female)" in page, "0.25 (sex: &lt;b&gt;)" in page) == (True, True)
    assert ("<i>" in page, page.count("<circle")) == (False, 4)
    replace_bundle(archive)
    assert command("archive", "list", archive, "--page", "page.html").code == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["add", "b0", "archive"], "not a bundle"),
        (["add", "b0", "b1"], "no ledger.jsonl"),
        (["add", "b0/archive", "b0"], "inside the bundle"),
        (["verify", "nowhere"], "not an archive"),
        (["list", "archive", "--page", "archive/ledger.jsonl"], "inside the archive"),
        (["list", "archive", "--page", "b0/report.html"], "inside a bundle"),
        (["add", "gate.key", "b0"], "this is a file"),
    ],
)
def test_bad_input_to_the_archive_is_refused(archive, command, arguments, message):
    ran = command("archive", *arguments)
    assert (ran.code, message in ran.err) == (2, True)


def test_a_day_in_another_form_is_explained(command, capsys):
    with pytest.raises(SystemExit, match="2"):
        command("archive", "list", "archive", "--since", "1/2/26")
    assert "Write year-month-day" in capsys.readouterr().err


def test_a_damaged_ledger_is_not_listed(archive, command):
    with (archive / "ledger.jsonl").open("ab") as ledger:
        ledger.write(b"junk\n")
    ran = command("archive", "list", "archive")
    assert (ran.code, ran.out) == (2, "")
    assert ran.err.startswith("archive: this does not verify. Use an intact copy")
    assert "ledger.jsonl:4" in ran.err


def test_a_later_ledger_is_refused(archive, command):
    with (archive / "ledger.jsonl").open("ab") as ledger:
        ledger.write(b'{"format": 2}\n')
    for arguments in (["verify", archive], ["list", archive], ["add", archive, "b3"]):
        assert "Upgrade fairgate" in command("archive", *arguments).err


def test_a_reader_that_leaves_early_causes_no_complaint(archive):
    reading, writing = os.pipe()
    os.close(reading)
    arguments = [sys.executable, "-m", "fairgate", "archive", "verify", archive]
    ran = subprocess.run(arguments, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (ran.returncode, ran.stderr) == (2, b"")
