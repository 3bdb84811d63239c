"""The benchmarks cover everything, time real work and keep their page. Nothing here is timed."""

import json
import runpy
import sys

import pytest

from benchmarks import page
from benchmarks.__main__ import PAGE, SECTIONS, main
from benchmarks.cases.commands import BOOK_COMMANDS, COMMANDS
from benchmarks.cases.gate import GATE
from benchmarks.cases.sections import GATES
from benchmarks.peers.peers import PEERS
from benchmarks.processes import Job, JobError, Timing
from benchmarks.tables import Plan, target_rows
from benchmarks.targets.growth import growth
from benchmarks.targets.target import Outcome, Target
from benchmarks.workspace import LARGE, MEDIUM, SMALL, Workspace
from fairgate.registry import installed

EMPTY_PAGE = "Above\n<!-- a -->\n<!-- /a -->\nBetween\n<!-- b -->\n<!-- /b -->\n"


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("cache"), tmp_path_factory.mktemp("scratch"))


def test_every_metric_has_a_case():
    assert {each["metric"] for gate in GATES for each in gate.checks} == set(installed().metrics)


def test_every_reader_contract_format_and_loader_has_a_case():
    registered = {*installed().readers, *installed().contracts, *installed().loaders}
    assert registered - {name for gate in GATES for name in gate.uses} == set()


def test_every_command_has_a_case():
    timed = {each.command.split()[0] for each in [*BOOK_COMMANDS, *COMMANDS]}
    assert timed | {"check"} == set(installed().commands)


def test_each_name_selects_one_thing():
    names = [*SECTIONS, *(each.name for entries, _ in SECTIONS.values() for each in entries)]
    assert len(names) == len(set(names))


def test_an_unknown_name_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["gates"])
    assert "unknown name 'gates'" in capsys.readouterr().err


@pytest.mark.parametrize("section", SECTIONS)
def test_the_page_has_a_place_for_each_section(section):
    written = page.updated(PAGE.read_text(), section, [{"Case": "new"}], "Source.", whole=True)
    assert f"<!-- {section} -->\n\n| Case |\n|---|\n| new |\n" in written


def test_a_partial_run_changes_only_its_cells_and_a_whole_one_starts_afresh():
    rows = [{"Case": "x", "small": "1", "large": "2"}, {"Case": "y", "small": "3"}]
    first = page.updated(EMPTY_PAGE, "a", rows, "First.", whole=True)
    second = page.updated(first, "a", [{"Case": "x", "large": "9"}], "Second.", whole=False)
    assert second == first.replace("| 2 |", "| 9 |").replace("First.\n", "First.\nSecond.\n")
    assert page.updated(second, "a", rows, "First.", whole=True) == first
    assert first.endswith("Between\n<!-- b -->\n<!-- /b -->\n")


@pytest.mark.parametrize(
    ("outcome", "result"),
    [
        (Outcome("", 2, at_most=2), "met"),
        (Outcome("", 2.001, at_most=2), "**missed**"),
        (Outcome("", 0, at_least=0), "met"),
        (Outcome("", -0.0003, at_least=0), "**missed**"),
        (Outcome("", float("nan"), at_least=0), "**missed**"),
    ],
)
def test_a_target_is_met_only_within_its_limit(outcome, result, space):
    (row,) = target_rows(Target("", lambda _: [outcome]), Plan(space, (SMALL,)))
    assert row["Result"] == result


def test_growth_names_the_cases_that_miss_and_holds_live_tables_to_no_memory_limit(
    tmp_path, monkeypatch
):
    space = Workspace(tmp_path, tmp_path)
    timings = {MEDIUM: (1, 100), LARGE: (10, 900)}
    monkeypatch.setattr(type(GATE), "command", lambda self, space, rows: rows)
    monkeypatch.setattr(space.stopwatch, "time", lambda rows: [Timing(*timings[rows], "")])
    space.timings[MEDIUM] = dict.fromkeys(["csv", "pandas"], Timing(1, 100, ""))
    space.timings[LARGE] = {"csv": Timing(9, 1500, ""), "pandas": Timing(12, 3000, "")}
    assert [(each.value, each.met, each.note) for each in growth(space)] == [
        (10, True, ""),
        (12, False, "1 of 3 cases miss: `pandas`"),
        (900, True, ""),
        (1500, False, "1 of 2 cases miss: `csv`"),
    ]


@pytest.mark.parametrize("script", ["raise SystemExit(2)", "raise ValueError"])
def test_a_process_that_could_not_run_has_no_time(script):
    with pytest.raises(JobError):
        Job((sys.executable, "-c", script), exit_codes=(0, 1, 3)).run()


def test_a_peer_must_agree_with_the_gate(space):
    """fairlearn is among the test tools, so its script runs without an environment of its own."""
    peer, rows = PEERS[0], 10_000
    printed = json.loads(
        Job((sys.executable, peer.script, GATE.file.path(space, rows))).run().output
    )
    result = json.loads(GATE.command(space, rows, "--format", "json").run().output)
    assert peer.difference(printed, result) < 1e-12
    printed["female"]["opportunity"] += 1e-6
    with pytest.raises(JobError, match="disagrees"):
        peer.difference(printed, result)


@pytest.mark.slow
@pytest.mark.parametrize(
    "gate", [gate for gate in GATES if not gate.options], ids=lambda gate: gate.name
)
def test_a_case_measures_its_checks_with_what_it_claims_to_use(gate, space, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = 2_000 if gate.model else SMALL
    result = runpy.run_path(str(gate.script(space, rows)))["result"]
    assert result.data.rows == rows
    for each in result.checks[: len(gate.checks)]:
        assert any(finding.value is not None for finding in each.findings), each.reason
    assert any(each.drivers for each in result.checks) == (gate.name == "drivers")
    ran = {each.id for each in result.checks}
    used = {result.data.format}
    used |= {name for name, each in installed().contracts.items() if f"data.{each.key}" in ran}
    if result.model:
        used |= {result.model.format, result.model.scoring.get("saved_as")}
    assert set(gate.uses) <= used
