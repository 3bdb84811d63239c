import shutil
from pathlib import Path

import pytest

from tests.books import FOUR_FIFTHS
from tests.repositories import commit, edit, gate_in, git, write_yaml

POLICY, STANDARD = "a/policy.yaml", "standards/firm.yaml"


@pytest.fixture
def lint(command):
    write_yaml(STANDARD, checks={"firm": FOUR_FIFTHS})
    gate_in("a", name="cards", extends=[f"../{STANDARD}"])
    gate_in("b")
    commit()
    return lambda *paths, ref="HEAD": command("lint", *(paths or ["."]), f"--against={ref}")


def test_no_change_a_tightening_and_a_new_policy_are_let_through(lint):
    assert lint().code == 0
    edit(POLICY, "min: 0.8", "min: 0.9")
    gate_in("c")
    ran = lint()
    assert (ran.code, "c/policy.yaml: note: this is new" in ran.err) == (0, True)


def test_a_loosening_exits_1_with_its_line(lint):
    edit(POLICY, "min: 0.8", "min: 0.7")
    commit()
    ran = lint(POLICY, ref="HEAD~1")
    line = Path(POLICY).read_text().splitlines().index("    min: 0.7") + 1
    assert (ran.code, f"{POLICY}:{line}: check 'gate': the tolerance widens" in ran.out) == (
        1,
        True,
    )


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (STANDARD, "min: 0.8", "min: 0.7", f"{POLICY} inherits this"),
        (POLICY, f"extends:\n- ../{STANDARD}\n", "", "check 'firm' is removed"),
        (POLICY, "data: book.csv\n", "", "no longer runs by itself"),
    ],
)
def test_loosening_by_a_side_door(lint, file, old, new, message):
    edit(file, old, new)
    ran = lint(POLICY)
    assert (ran.code, message in ran.out) == (1, True)


def test_it_works_from_a_subfolder(lint, monkeypatch):
    edit(STANDARD, "min: 0.8", "min: 0.7")
    shutil.rmtree("b")
    monkeypatch.chdir("a")
    ran = lint("policy.yaml")
    assert ("widens" in ran.out, "../b/policy.yaml: the policy is deleted" in ran.out) == (
        True,
        True,
    )


@pytest.mark.parametrize("named", [".", "b/policy.yaml"])
@pytest.mark.parametrize(
    "remove",
    [Path.unlink, lambda path: path.rename("a/policy.off"), lambda path: path.write_text("a: 1")],
)
def test_a_deleted_policy_is_a_loosening_though_nobody_names_it(lint, named, remove):
    remove(Path(POLICY))
    ran = lint(named)
    assert (ran.code, f"{POLICY}: the policy is deleted" in ran.out) == (1, True)


@pytest.mark.parametrize("folder", ["a", "b"])
@pytest.mark.parametrize(("limit", "code"), [("0.9", 0), ("0.7", 1)])
def test_a_renamed_policy_is_compared_with_its_old_self(lint, folder, limit, code):
    Path(folder).rename("moved")
    edit("moved/policy.yaml", "min: 0.8", f"min: {limit}")
    ran = lint()
    assert (ran.code, "deleted" in ran.out) == (code, False)


def test_another_models_policy_does_not_stand_in_for_a_deleted_one(lint):
    Path("a").rename("moved")
    edit("moved/policy.yaml", "name: cards", "name: loans")
    assert "deleted" in lint().out


def test_deleting_old_evidence_is_no_loosening(lint, command):
    command("check", POLICY)
    commit()
    shutil.rmtree("evidence")
    assert lint().code == 0


def test_a_contract_is_known_by_its_content(lint):
    Path("a/contract.yaml").write_text("columns: {sex: {nullable: false}}")
    edit(POLICY, "data: book.csv", "data: {path: book.csv, contract: contract.yaml}")
    commit()
    assert lint().code == 0
    edit("a/contract.yaml", "false", "true")
    assert lint().code == 1


def test_a_parent_behind_a_link_is_read_as_it_was(lint):
    Path("standards").rename("real")
    Path("standards").symlink_to("real")
    commit()
    edit("real/firm.yaml", "min: 0.8", "min: 0.7")
    assert lint(POLICY).code == 1


def test_a_parent_in_a_submodule_is_read_as_it_was_pinned(lint, tmp_path_factory):
    firm = tmp_path_factory.mktemp("firm")
    shutil.copy(STANDARD, firm)
    commit(firm)
    git("rm", "-r", "standards")
    git("submodule", "add", firm, "standards")
    commit()
    assert lint(POLICY).code == 0
    edit(STANDARD, "min: 0.8", "min: 0.7")
    commit("standards")
    assert lint(POLICY).code == 1


def test_a_parent_that_git_does_not_keep_is_noted(lint):
    git("rm", "--cached", STANDARD)
    Path(".gitignore").write_text("standards/")
    commit()
    ran = lint()
    assert (ran.code, f"{STANDARD}: note: git does not keep" in ran.err) == (0, True)


@pytest.mark.parametrize(("mistake", "code"), [("nmae: cards", 0), ("name: [", 2)])
def test_a_typo_can_be_mended_but_an_unreadable_policy_cannot_be_compared(lint, mistake, code):
    edit(POLICY, "name: cards", mistake)
    commit()
    edit(POLICY, mistake, "name: cards")
    assert lint().code == code


@pytest.mark.parametrize("ref", ["", "absent", "--all", "HEAD:a"])
def test_a_ref_that_is_no_commit_is_refused(lint, ref):
    ran = lint(ref=ref)
    assert (ran.code, "is not a commit" in ran.err) == (2, True)
