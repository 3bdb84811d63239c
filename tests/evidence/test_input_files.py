"""Every file that a policy names is treated alike, by every command."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from fairgate.plugins.mlflow import validity

import fairgate
from fairgate.evidence.files import recorded_digests
from fairgate.evidence.verifying import verify_bundle
from fairgate.plugin_api import File, MetricOptions
from fairgate.policy.loading import load_policy
from fairgate.registry import installed
from fairgate.report.attempts import Attempt
from fairgate.report.markdown import render_markdown
from tests.books import FOUR_FIFTHS, approvals, gate, policy
from tests.causal_books import causal_book, run
from tests.repositories import commit, edit, gate_in, write_yaml

POLICY, DATA = "cards/policy.yaml", "cards/2026/book.csv"
TERMS = ["rules/contract.yaml", "census/areas.csv", "2025/book.csv", "tables/a.txt", "b.txt"]
TERMS += ["searched/c.txt", "spare/d.txt"]
SIDE_FILES = [*TERMS, "hr/people.csv"]


class TableOptions(MetricOptions):
    tables: list[File]
    fallback: File = "b.txt"


class SearchedOptions(TableOptions):
    fallback: File = "spare/d.txt"


@pytest.fixture
def cards(command, monkeypatch):
    """A policy with a file of every kind, in another folder than the working one."""
    ratio = installed().metrics["disparate_impact_ratio"]

    def measure(summaries, options):
        assert {Path(each).read_text()[0] for each in (*options.tables, options.fallback)} == {"t"}
        return ratio.measure(summaries, ratio.options())

    for name, options in (("tabled", TableOptions), ("searched", SearchedOptions)):
        metric = replace(ratio, name=name, options=options, measure=measure)
        monkeypatch.setitem(installed().metrics, name, metric)
        monkeypatch.setitem(installed()._owners, (type(metric), name), "acme")
    book = approvals({"m": (600, 900), "f": (600, 900)})
    book = book.assign(id=book.index, area=book.index % 40, x=book.index % 50)
    areas = pd.DataFrame({"area": range(40), "a": [0.97, 0.03] * 20, "b": [0.03, 0.97] * 20})
    texts = {
        "2026/book.csv": book.drop(columns="sex").to_csv(index=False),
        "2025/book.csv": book[["x"]].to_csv(index=False),
        "hr/people.csv": book[["id", "sex"]].to_csv(index=False),
        "census/areas.csv": areas.to_csv(index=False),
        "rules/contract.yaml": "columns: {x: {nullable: false}}\n",
        "tables/a.txt": "table a",
        "b.txt": "table b",
        "searched/c.txt": "table c",
        "spare/d.txt": "table d",
    }
    for name, text in texts.items():
        Path("cards", name).parent.mkdir(parents=True, exist_ok=True)
        Path("cards", name).write_text(text)
    data = {"path": "2026/book.csv", "contract": "rules/contract.yaml"}
    origin = {"probabilities": {"a": "a", "b": "b"}, "area": "area", "reference": "a"}
    drift = {"metric": "population_stability", "column": "x", "max": 0.1}
    search = {"metric": "worst_subgroup", "of": "searched", "min": 0.5, "by": "sex"}
    content = policy(
        data=data | {"protected": {"path": "hr/people.csv", "key": "id"}},
        protected={
            "sex": {},
            "origin": origin | {"lookup": {"path": "census/areas.csv", "key": "area"}},
        },
        checks={
            "gate": FOUR_FIFTHS | {"min": 0.5},
            "own": {"metric": "tabled", "min": 0.8, "by": "sex", "tables": ["tables/a.txt"]},
            "search": search | {"options": {"tables": ["searched/c.txt"]}},
            "drift": drift | {"baseline": "2025/book.csv"},
        },
    )
    write_yaml(POLICY, **content)
    return fairgate.check(POLICY).save("old")


def change(name):
    with Path("cards", name).open("a") as file:
        file.write("\n")


def test_each_file_has_a_digest_and_no_folder_in_the_evidence(cards, tmp_path):
    bundle, loaded = verify_bundle(cards), load_policy(POLICY, installed().metrics)
    roles = {each.role: each.path for each in loaded.inputs if each.is_side_file}
    assert sorted(roles.values()) == sorted(SIDE_FILES)
    assert recorded_digests(bundle.files).keys() == roles.keys()
    assert not any(tmp_path.name.encode() in content for content in bundle.files.values())


@pytest.mark.parametrize("name", SIDE_FILES)
def test_a_changed_file_voids_a_bundle_and_loosens_unless_it_is_under_test(cards, command, name):
    bundle, loaded = verify_bundle(cards), load_policy(POLICY, installed().metrics)
    assert list(validity.data_faults(bundle, loaded, None)) == []
    change(name)
    (fault,) = validity.data_faults(bundle, loaded, None)
    assert name in fault
    fairgate.check(POLICY).save("new")
    assert command("diff", "old", "new", "--strict").code == (name in TERMS)


def test_a_renamed_file_loosens_nothing(cards, command):
    Path("cards/2025/book.csv").rename("cards/last-year.csv")
    edit(POLICY, "2025/book.csv", "last-year.csv")
    fairgate.check(POLICY).save("new")
    assert command("diff", "old", "new", "--strict").code == 0


def test_replay_matches_inputs_by_digest(cards, command):
    replay = ("verify", "old", "--replay", "--data", DATA)
    kept = {name: Path("cards", name) for name in SIDE_FILES}
    kept = {name: path.rename(path.with_stem("kept")) for name, path in kept.items()}

    def given(but=None):
        return [f"--input={path}" for name, path in kept.items() if name != but]

    assert command(*replay, *given()).code == 0
    for name in SIDE_FILES:
        ran = command(*replay, *given(but=name))
        assert (ran.code, "Pass it as --input" in ran.err) == (2, True)
    assert command(*replay, *given(), "--input", POLICY).code == 1
    assert command("verify", "old", *given()).code == 2


@pytest.mark.parametrize("mistake", ["min: 0.8", "mni: 0.8"])
def test_a_report_overwrites_no_input_even_of_a_policy_with_a_mistake(cards, command, mistake):
    edit(POLICY, "min: 0.8", mistake)
    for path in (Path("cards", name) for name in [*SIDE_FILES, "2026/book.csv"]):
        before = path.read_bytes()
        ran = command("check", POLICY, "--report", f"json={path}")
        assert (ran.code, "this is an input" in ran.err, path.read_bytes()) == (2, True, before)


def test_a_policy_may_move_with_or_without_its_files(cards, command):
    commit()
    Path("cards").rename("moved")
    assert command("lint", ".", "--against=HEAD").code == 0
    Path("moved").rename("cards")
    Path(POLICY).rename("policy.yaml")
    for name in [*set(SIDE_FILES) - {"b.txt", "spare/d.txt"}, "2026/book.csv"]:
        edit("policy.yaml", name, f"cards/{name}")
    assert command("lint", ".", "--against=HEAD").code == 0
    edit("policy.yaml", "2025/book.csv", "2026/book.csv")
    ran = command("lint", ".", "--against=HEAD")
    assert (ran.code, "baseline data of check 'drift' is replaced" in ran.out) == (1, True)


def test_a_block_that_becomes_unassessed_is_a_regression(command):
    book = approvals({"a": (3500, 5000), "b": (3500, 5000), "c": (100, 160)})
    old, new = gate(book), gate(book, FOUR_FIFTHS | {"min": 0.85})
    assert (old.passed, new.passed) == (False, True)
    ran = command("diff", old.save("old"), new.save("new"), "--strict")
    assert (ran.code, "WORSE" in ran.out, "-> unassessed" in ran.out) == (1, True, True)


def test_a_live_policy_beside_files_with_a_bundles_names_still_runs(command):
    gate_in("a", "fail")
    gate_in("b")
    command("check", "a/policy.yaml", "--out", "kept", "--report", "json=a/result.json")
    Path("a/SHA256SUMS").write_bytes(Path("kept/SHA256SUMS").read_bytes())
    kept = Path("kept/policy.yaml")
    kept.write_bytes(kept.read_bytes().replace(b"\n", b"\r\n"))
    commit()
    ran = command("check-changed", "a/book.csv")
    assert (ran.code, "kept" in ran.err) == (1, False)
    Path("a/policy.yaml").unlink()
    assert command("lint", ".", "--against=HEAD").code == 1


def test_a_standard_may_name_a_contract(command):
    write_yaml("standard.yaml", checks={"firm": FOUR_FIFTHS}, data={"contract": "c.yaml"})
    gate_in("a")
    commit()
    assert [command(name, ".").code for name in ("lint", "check")] == [0, 0]


def test_markdown_names_the_drivers():
    result = run(causal_book(), FOUR_FIFTHS, lambda rows: rows.income, ["income", "tenure"])
    page = render_markdown([Attempt(Path(POLICY), result)])
    assert "Drivers of the gap in mean score: income 100%" in page


def test_a_searched_metrics_file_is_relative_to_the_standard_that_names_it(cards):
    search = {"metric": "worst_subgroup", "of": "searched", "min": 0.5}
    write_yaml("firm/standard.yaml", checks={"s": search | {"options": {"tables": ["t.txt"]}}})
    heir = gate_in("a", extends=["../firm/standard.yaml"])
    (check,) = (each for each in load_policy(heir, installed().metrics).checks if each.id == "s")
    assert Path(check.options.options.tables[0]).resolve() == Path("firm/t.txt").resolve()
