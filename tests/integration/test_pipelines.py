"""Lints the GitHub and GitLab files, and runs their scripts as a runner would."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from tests.books import ROOT
from tests.repositories import book, commit, edit, gate_in, git, program, run

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"] if "run" in step}
GITLAB = ROOT / "examples/gitlab/fairgate.gitlab-ci.yml"
BIN = Path(sys.executable).parent
ODD_NAME = "-a b; touch ran $(touch ran) '\"*"


@pytest.fixture
def step(command, tmp_path_factory):
    """Runs a step of the action with some inputs, and gives its outputs."""
    runner = tmp_path_factory.mktemp("runner")
    known = {"steps.install.outputs.fairgate": BIN / "fairgate"}
    known["steps.python.outputs.python-path"] = sys.executable

    def run_step(name, code=0, source=ROOT, **inputs):
        values = known | {
            f"inputs.{key}": inputs.get(key.replace("-", "_"), spec["default"])
            for key, spec in ACTION["inputs"].items()
        }
        env = {key: values[text.strip("${} ")] for key, text in STEPS[name]["env"].items()}
        env |= {"RUNNER_TEMP": runner, "GITHUB_ACTION_PATH": source}
        env |= {"GITHUB_OUTPUT": runner / "output", "GITHUB_STEP_SUMMARY": runner / "summary"}
        run("bash", "-eo", "pipefail", "-c", STEPS[name]["run"], code=code, env=os.environ | env)
        return dict(line.split("=", 1) for line in env["GITHUB_OUTPUT"].read_text().splitlines())

    return run_step


def test_the_workflow_and_the_actions_steps_pass_actionlint(tmp_path):
    """actionlint does not read a composite action's steps, so they are put in a workflow."""
    actionlint = [program("actionlint"), "-shellcheck", program("shellcheck")]
    inputs = {name: spec | {"type": "string"} for name, spec in ACTION["inputs"].items()}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    job["outputs"] = {name: spec["value"] for name, spec in ACTION["outputs"].items()}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    (tmp_path / "action.yml").write_text(yaml.safe_dump(workflow))
    run(*actionlint, *ROOT.glob(".github/workflows/*"), tmp_path / "action.yml", cwd=ROOT)


@pytest.mark.parametrize(
    ("schema", "file"), [("github-actions", ROOT / "action.yml"), ("gitlab-ci", GITLAB)]
)
def test_the_files_meet_their_schemas(schema, file):
    run(sys.executable, "-m", "check_jsonschema", "--builtin-schema", schema, file)


def test_no_expression_is_part_of_a_script():
    assert [name for name, each in STEPS.items() if "${{" in each["run"]] == []


def test_the_action_keeps_signed_evidence_of_a_failure_and_takes_inputs_as_text(step, command):
    command("keygen", "key")
    book("fail").to_csv(f"{ODD_NAME}.csv")
    inputs = {"policies": f"{gate_in(ODD_NAME)}\n{gate_in('b')}\n", "data": f"{ODD_NAME}.csv"}
    outputs = step("check", code=1, signing_key=Path("key").read_text(), **inputs)
    folder = Path(outputs["folder"])
    verified = [command("verify", each, "--key", "key.pub") for each in folder.glob("evidence/*")]
    assert ([each.code for each in verified], outputs["exit-code"]) == ([0, 0], "1")
    assert (folder.parent / "summary").read_text().count("### FAIL") == 2
    assert not any([*folder.parent.glob("*key*"), *Path().glob("ran")])

    commit()
    step("lint", against="HEAD", **inputs)
    edit("b/policy.yaml", "0.8", "0.7")
    step("lint", code=1, against="HEAD", **inputs)


def test_the_gitlab_jobs_block_and_keep_what_they_name(command):
    jobs = yaml.safe_load(GITLAB.read_text())
    path = gate_in(ODD_NAME, "fail")
    commit()
    edit(path, "0.8", "0.7")
    env = {"FAIRGATE_POLICIES": str(path), "CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD"}
    env["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    _install, *setup = jobs[".fairgate"]["before_script"]
    for name, word in (("fairgate-check", "FAIL"), ("fairgate-lint", "LOOSER")):
        script = "\n".join([*setup, *jobs[name]["script"]])
        assert word in run("bash", "-eo", "pipefail", "-c", script, code=1, env=os.environ | env)
    artifacts = jobs["fairgate-check"]["artifacts"]
    assert Path(artifacts["reports"]["junit"]).is_file()
    assert command("verify", Path(*artifacts["paths"], "evidence")).code == 0
    assert not Path("ran").exists()


@pytest.mark.slow
def test_the_example_plugin_works_like_a_built_in_in_a_clean_environment(step, tmp_path):
    """The action's own step makes the environment, which tests that step too."""
    git("clone", ROOT, "clone")
    shutil.copytree("clone/examples", "examples")
    Path("plugins.txt").write_text("--constraint clone/constraints.txt\n./examples/plugin")
    fairgate = step("install", source=tmp_path / "clone", requirements="plugins.txt")["fairgate"]
    policy = "examples/plugin/gate/policy.yaml"

    assert "valid, with 1 check" in run(fairgate, "lint", policy)
    assert "max: 1.25" in run(fairgate, "explain", "decline_rate_ratio")
    assert "PASS" in run(fairgate, "check", policy, "--out", "bundle")
    result = json.loads(Path("bundle/result.json").read_text())
    assert result["versions"]["plugins"]["scorecard"] == "1.0.0"
    assert result["model"]["format"] == "scorecard"

    edit(policy, "max: 1.5", "max: 1.05")
    run(fairgate, "check", policy, code=1)
    edit(policy, "max: 1.05", "min: 0.8")
    assert "high values" in run(fairgate, "lint", policy, code=2)
    edit(policy, "min: 0.8", "max: 1.5")
    Path("examples/plugin/gate/card.scorecard").write_text("{}")
    assert "plugin 'scorecard' failed" in run(fairgate, "check", policy, code=2)
