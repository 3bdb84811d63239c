import json
import shutil
from datetime import date

import pytest

import fairgate
from fairgate.evidence.bundle import NotIntactError, read_bundle, write_bundle
from fairgate.evidence.replay import replay
from fairgate.evidence.verifying import verify_bundle
from tests.books import FOUR_FIFTHS, ROOT, approvals, gate, write_gate

CREDIT = ROOT / "examples" / "credit"
EVEN = {"male": (600, 900), "female": (600, 900)}


@pytest.fixture
def recorded(tmp_path):
    return fairgate.check(write_gate(tmp_path), as_of=date(2026, 3, 1)).save(tmp_path / "bundle")


def test_replay_takes_the_original_date_and_a_renamed_file(recorded, command, tmp_path):
    (tmp_path / "kept").mkdir()
    (tmp_path / "book.csv").rename("kept/2026.csv")
    ran = command("verify", recorded, "--replay", "--data", "kept/2026.csv")
    assert (ran.code, "1 recomputed, as of 2026-03-01" in ran.out) == (0, True)
    assert "not the day of the run" in ran.out


@pytest.mark.parametrize(
    ("edit", "place"),
    [
        (lambda result: result.update(verdict="pass"), "verdict: recorded"),
        (lambda result: result["checks"][0]["findings"][0].update(value=0.500001), "[0].value"),
        (lambda result: result["checks"][0]["findings"].clear(), "findings: 0 recorded"),
        (lambda result: result["checks"].clear(), "checks: 0 recorded"),
        (lambda result: result["data"].update(rows_used=9), "data.rows_used"),
    ],
)
def test_replay_finds_a_result_that_was_made_up(recorded, command, tmp_path, edit, place):
    files = read_bundle(recorded)
    result = json.loads(files["result.json"])
    edit(result)
    write_bundle(tmp_path / "made-up", files | {"result.json": json.dumps(result).encode()})
    assert command("verify", "made-up").code == 0
    ran = command("verify", "made-up", "--replay", "--data", "book.csv")
    assert (ran.code, place in ran.out, "INTACT" in ran.out) == (1, True, False)


def test_replay_needs_the_very_data_and_model(command, tmp_path):
    fairgate.check(CREDIT / "policy.yaml").save("bundle")
    data, model = CREDIT / "holdout.parquet", CREDIT / "model.txt"
    (tmp_path / "other.txt").write_bytes(model.read_bytes() + b"\n")
    inputs = [(data, model), (data, "other.txt"), (CREDIT / "taiwan_credit.parquet", model)]
    ran = [command("verify", "bundle", "--replay", "--data", d, "--model", m) for d, m in inputs]
    assert [each.code for each in ran] == [0, 1, 1]
    assert "Pass --model" in command("verify", "bundle", "--replay", "--data", data).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--replay"], "Pass --data"),
        (["--data", "book.csv"], "Add --replay"),
        (["--replay", "--data", "absent.csv"], "cannot read the data"),
        (["--replay", "--data", "absent/book.csv"], "cannot read the data"),
        (["--replay", "--data", "book.csv", "--model", "book.csv"], "Leave out --model"),
    ],
)
def test_a_replay_that_cannot_run_says_why(recorded, command, arguments, message):
    ran = command("verify", recorded, *arguments)
    assert (ran.code, message in ran.err) == (2, True)


def test_a_live_table_replays_from_python(tmp_path):
    bundle = verify_bundle(gate(approvals()).save(tmp_path / "bundle"))
    assert replay(bundle, approvals()).verdict == "fail"
    with pytest.raises(NotIntactError, match=r"data\.sha256"):
        replay(bundle, approvals(EVEN))


def test_diff_shows_what_moved(command):
    gate(approvals(EVEN), protected={"sex": {"reference": "male"}}).save("old")
    gate(approvals(), protected={"sex": {"reference": "male"}}).save("new")
    ran = command("diff", "old", "new")
    assert (ran.code, "Loosened  nothing" in ran.out) == (0, True)
    assert "gate: pass -> fail  WORSE" in ran.out
    assert "sex: female  1 -> 0.5 (-0.5)" in ran.out
    orders = [("old", "new"), ("new", "old"), ("new", "new")]
    assert [command("diff", *order, "--strict").code for order in orders] == [1, 0, 0]


def test_a_pass_bought_by_loosening_is_called_out(command):
    gate(approvals()).save("old")
    gate(approvals(), FOUR_FIFTHS | {"min": 0.3}).save("new")
    ran = command("diff", "old", "new", "--strict")
    assert (ran.code, "LOOSENED  check 'gate': the tolerance widens" in ran.out) == (1, True)


def test_a_further_group_failing_is_worse(command):
    groups = {"a": (600, 900), "b": (300, 900)}
    gate(approvals(groups | {"c": (590, 900)})).save("old")
    gate(approvals(groups | {"c": (300, 900)})).save("new")
    assert command("diff", "old", "new", "--strict").code == 1


def test_diff_refuses_a_damaged_bundle(recorded, command):
    (shutil.copytree(recorded, recorded.with_name("new")) / "report.html").write_text("")
    ran = command("diff", recorded, "new")
    assert (ran.code, "new: this does not verify" in ran.err) == (2, True)


def test_replay_honours_a_waiver_that_has_since_expired(command, tmp_path):
    (tmp_path / "fria.pdf").write_text("assessment")
    waiver = {"check": "gate", "min": 0.4, "reason": "thin files", "approved_by": "Audit"}
    attestation = {"clause": "eu-ai-act/art-27-1", "document": "fria.pdf", "by": "Audit"}
    path = write_gate(
        tmp_path,
        frameworks=["eu-ai-act"],
        waivers=[waiver | {"expires": "2024-06-30"}],
        attestations=[attestation | {"date": "2024-01-01"}],
    )
    fairgate.check(path, as_of=date(2024, 3, 1)).save("bundle")
    assert not fairgate.check(path).passed
    (tmp_path / "fria.pdf").unlink()
    ran = command("verify", "bundle", "--replay", "--data", "book.csv")
    assert (ran.code, "Verdict   waived" in ran.out) == (0, True)
