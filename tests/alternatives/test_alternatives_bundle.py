from pathlib import Path

from fairgate.alternatives.policies import Routes
from tests.alternative_books import people, write_case
from tests.alternative_searches import assert_reproduced, finals, quick


def test_command_writes_a_bundle_that_verifies_until_it_is_changed(tmp_path, command):
    write_case(tmp_path)
    command("keygen", "key")
    arguments = ("policy.yaml", "--train", "train.parquet", "--methods", "reweighing")
    ran = command("alternatives", *arguments, "--out", "out", "--sign", "key")
    assert (ran.code, "gated model" in ran.out) == (0, True)
    assert command("verify", "out", "--key", "key.pub").code == 0
    assert command("check", "out/candidates/retrained/policy.yaml").code == 1
    assert "never overwritten" in command("alternatives", *arguments, "--out", "out").err
    (tmp_path / "out/candidates/retrained/model.txt").write_text("tree")
    assert command("verify", "out").code == 1


def test_the_bundle_holds_no_path_rare_label_or_extreme_value(tmp_path):
    frame = people().astype({"region": str})
    frame.loc[[1, 2, 3, 4], "region"], frame.loc[1, "income"] = "secret isle", 987654.25
    frame.loc[[5, 6], "sex"] = "secret sex"
    policy = write_case(tmp_path, frame=frame.astype({"region": "category"}))
    found, out = quick(
        policy, methods=["challenger", "reject-option"], allow_direct=True, most_shortlisted=4
    )
    text = "".join(path.read_text() for path in out.rglob("*") if path.is_file())
    assert [word for word in ("secret", ":987654", tmp_path.name, "/tmp") if word in text] == []
    assert_reproduced(found, out)


def test_a_route_through_the_root_goes_through_a_link(tmp_path):
    routes, far = Routes(tmp_path / "out"), Path("/elsewhere/private/book.csv")
    route = routes.start_at("candidates/one")(far)
    routes.make_links()
    assert route == "../../../out.inputs/1/book.csv"
    assert (tmp_path / "out.inputs/1/book.csv").readlink() == far


def test_a_policys_other_files_are_found_from_a_saved_candidate(tmp_path):
    (tmp_path / "old").mkdir()
    people(seed=9).to_parquet(tmp_path / "old/book.parquet")
    (tmp_path / "old/rules.yaml").write_text("columns: {age: {dtype: int64}}")
    drift = {"metric": "population_stability", "baseline": "old/book.parquet", "max": 0.2}
    data = {"path": "holdout.parquet", "contract": "old/rules.yaml"}
    policy = write_case(tmp_path, data=data, extends="fairgate:credit", checks={"drift": drift})
    found, out = quick(policy, methods=["reweighing"])
    assert finals(found)["retrained"].checks == found.incumbent.checks
    assert_reproduced(found, out)
