import lightgbm
import numpy as np
import pytest
import yaml
from sklearn.metrics import roc_auc_score

from fairgate.alternatives import reject_option, search
from fairgate.policy.discovery import is_in_bundle
from fairgate.registry import installed
from tests.alternative_books import CREDIT, INPUTS, people, write_case
from tests.alternative_searches import assert_reproduced, finals, halves, quick, scores_of, searched


@pytest.fixture(scope="module")
def credit(tmp_path_factory):
    policy = write_case(tmp_path_factory.mktemp("credit"))
    return searched(policy, allow_direct=True, most_shortlisted=8)


def test_a_search_mends_a_proxy_and_records_every_attempt(credit):
    found, _ = credit
    assert found.incumbent.verdict == "fail"
    assert any(not (trial.verdict.blocks or a.needs_attribute) for a, trial in found.shortlist)
    assert {each.method for each in found.attempts} == {"retrained", *found.methods}
    assert {*found.methods, *found.skipped} == set(installed().methods)
    # One input leaves too few distinct scores to compare like with like.
    refusals = {each.name: each.refusal for each in found.attempts if not each.shortlisting}
    assert "drop-inputs-3" in refusals
    assert set(refusals.values()) == {"too many scores tie for it to match the approval rate."}
    assert len(found.shortlist) <= 9 < len(found.attempts)


def test_the_proxy_is_the_first_input_dropped(credit):
    (attempt,) = (each for each in credit[0].attempts if each.name == "drop-inputs-1")
    assert set(INPUTS) - set(attempt.inputs) == {"hobby"}


def test_retraining_with_the_models_own_settings_gives_the_model_back(credit):
    found, _ = credit
    assert found.is_incumbents_learner
    assert abs(finals(found)["retrained"].cost.value) < 0.002
    assert (found.learner["num_leaves"], found.learner["num_iterations"]) == (6, 25)


def test_saved_candidates_reproduce_their_findings_rate_and_cost(credit):
    found, out = credit
    assert_reproduced(found, out)
    default = halves(out.parent)[1]["default"]
    for attempt, trial in found.shortlist:
        roles = scores_of(out / attempt.folder)
        assert roles["favoured"].mean() == pytest.approx(trial.approval_rate)
        assert trial.approval_rate == pytest.approx(found.incumbent.approval_rate, abs=0.02)
        lost = found.incumbent.performance["auc"] - roc_auc_score(default, roles["score"])
        assert trial.cost.value == pytest.approx(lost, abs=1e-5)


def test_lightgbm_alone_serves_a_saved_candidate(credit):
    _, out = credit
    book, files = halves(out.parent)[1], list(out.glob("candidates/*/model.txt"))
    assert len(files) > 3
    for file in files:
        booster = lightgbm.Booster(model_file=file)
        served = booster.predict(book[booster.feature_name()])
        assert served == pytest.approx(scores_of(file.parent)["score"])


def test_direct_methods_are_labelled_and_decide_as_the_reject_option(credit):
    found, out = credit
    attempt, _ = next(pair for pair in found.shortlist if pair[0].needs_attribute)
    assert attempt.protected_inputs == ["sex"]
    assert "likely direct discrimination" in str(found)
    assert "likely direct discrimination" in (out / "report.html").read_text()
    saved = yaml.safe_load((out / attempt.folder / "policy.yaml").read_text())
    cut_off = float(saved["decision"]["favourable_if"].split("<")[1])
    plain = scores_of(out / "candidates/retrained")["score"]
    expected = reject_option(
        np.log(plain / (1 - plain)),
        halves(out.parent)[1]["sex"] == "female",
        cut_off=np.log(cut_off / (1 - cut_off)),
        width=attempt.strength,
    )
    assert (scores_of(out / attempt.folder)["favoured"] == expected).all()


def test_the_whole_policy_sees_what_mending_another_attribute_breaks(tmp_path):
    frame = people()
    # The red team's lower incomes are offset by its hobbies, until the model stops using those.
    frame["team"] = np.where(frame["income"] + 0.6 * frame["hobby"] < 0.5, "red", "blue")
    checks = {
        "gate": CREDIT["checks"]["gate"] | {"by": "sex"},
        "teams": {"metric": "disparate_impact_ratio", "by": "team", "min": 0.4},
    }
    policy = write_case(tmp_path, frame=frame, protected={"sex": {}, "team": {}}, checks=checks)
    found, _ = quick(policy, most_shortlisted=3)
    assert (found.by, found.incumbent.blocked_by) == ([["sex"]], ["gate"])
    assert any(trial.blocked_by == ["teams"] for trial in finals(found).values())
    assert "is blocked by teams, which the model clears" in " ".join(str(found).split())


def test_the_policys_outcomes_do_not_choose_the_shortlist_and_row_order_changes_nothing(tmp_path):
    policy, (train, held_out) = write_case(tmp_path), halves(tmp_path)
    first = search(policy, train, methods=["group-penalty"], most_shortlisted=2)
    held_out.assign(default=np.roll(held_out["default"], 1)).to_parquet(tmp_path / "other.parquet")
    shuffled, other = train.sample(frac=1, random_state=1), tmp_path / "other.parquet"
    second = search(policy, shuffled, data=other, methods=["group-penalty"], most_shortlisted=2)
    assert [each.shortlisting for each in first.attempts] == [
        e.shortlisting for e in second.attempts
    ]
    gaps = [{name: t.disparities for name, t in finals(each).items()} for each in (first, second)]
    assert gaps[0] == gaps[1]


def test_a_saved_searchs_policies_are_not_taken_for_live_ones(credit):
    _, out = credit
    policies = list(out.rglob("policy.yaml"))

    def content(path):
        return path.read_bytes() if path.is_file() else None

    assert len(policies) > 1
    assert all(is_in_bundle(policy, content) for policy in policies)
    assert not is_in_bundle(out.with_name("policy.yaml"), content)
