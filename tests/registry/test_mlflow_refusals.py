"""What is settled before any server is asked."""

import os
import sys

import pytest
from fairgate.plugins.mlflow.connection import connected

from fairgate.errors import FairgateError
from tests.books import write_gate
from tests.registry.registries import write_policy

PROMOTE = ("promote", "models:/card/1", "--policy", "policy.yaml", "--alias")


@pytest.fixture(autouse=True)
def _no_server(tmp_path, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    write_policy(tmp_path)


def refusal(ran):
    assert (ran.code, ran.out) == (2, "")
    return ran.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["latest"], "cannot be an alias"),
        (["v2"], "cannot be an alias"),
        (["two words"], "cannot be an alias"),
        (["champion", "--bundle", "b"], "Pass --key"),
        (["champion", "--bundle", "b", "--key", "k", "--sign", "k"], "Leave out --out and --sign"),
        (["champion", "--max-age", "3"], "only to --bundle"),
        (["champion", "--key", "k"], "To sign, pass --sign"),
    ],
)
def test_options_that_would_be_ignored_or_unsafe_are_refused(command, options, message):
    assert message in refusal(command(*PROMOTE, *options))


def test_a_policy_on_ready_made_decisions_cannot_promote(command, tmp_path):
    write_gate(tmp_path, score={"higher_is": "worse"})
    assert "these decisions are ready-made" in refusal(command(*PROMOTE, "champion"))


def test_a_policy_that_only_reports_on_the_model_cannot_promote(command, tmp_path):
    checks = {
        "shown": {"metric": "auc", "min": 0.7, "report_only": "For information"},
        "gate": {"metric": "representation", "min": 0.05},
    }
    write_policy(tmp_path, checks=checks)
    assert "no check that gates reads the score" in refusal(command(*PROMOTE, "champion"))


@pytest.mark.parametrize(
    "uri",
    [
        "models:/card",
        "models:/card/Production",
        "models:/card@champion/3",
        "models://name:secret@databricks/card/1",
        "runs://name:secret@databricks/1/model",
        "s3://name:secret@bucket/model",
    ],
)
def test_other_uris_are_refused_without_being_repeated(command, uri):
    message = refusal(command("check", "policy.yaml", "--model", uri))
    assert "URI" in message
    assert "secret" not in message


def test_lint_needs_no_mlflow_but_a_run_says_how_to_install_it(command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "mlflow", None)
    write_policy(tmp_path, model="models:/card/1")
    assert command("lint", "policy.yaml").code == 0
    assert 'pip install ".[mlflow]"' in refusal(command("check", "policy.yaml"))


def test_no_database_is_made_up_when_no_server_is_named(command, tmp_path):
    assert "Set MLFLOW_TRACKING_URI" in refusal(command("audit-registry"))
    assert not list(tmp_path.glob("ml*"))


def test_telemetry_is_off_before_mlflow_is_imported(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "mlflow", None)
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "false")
    command("audit-registry")
    assert os.environ["MLFLOW_DISABLE_TELEMETRY"] == "true"


def test_credentials_are_kept_out_of_errors(monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "http://127.0.0.1")
    monkeypatch.setattr("mlflow.MlflowClient", object)
    with pytest.raises(FairgateError) as raised, connected("here", "work"):
        raise OSError("https://name:secret@registry.example/api?token=secret failed")
    assert "cannot work: https://registry.example/api failed." in str(raised.value)
