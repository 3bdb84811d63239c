import json
import pickle
import subprocess
import sys
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
import yaml
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from statsmodels.genmod.families import Binomial

import fairgate
from fairgate import DataError, FairgateError, PolicyError
from fairgate.alternatives import Candidate, Method, reject_option, search
from fairgate.alternatives.policies import Routes
from fairgate.inputs import prepare_inputs
from fairgate.policy.discovery import is_in_bundle
from fairgate.policy.loading import load_policy
from fairgate.registry import installed
from tests.alternative_books import CREDIT, INPUTS, PRICING, people, write_case

STABILITY = {
    "metric": "counterfactual_stability",
    "causes": {"hobby": ["sex"]},
    "epsilon": 0.05,
    "min": 0.5,
    "sample": 1000,
}


def searched(policy, **options):
    found = search(policy, options.pop("train", policy.with_name("train.parquet")), **options)
    return found, found.save(policy.with_name("out"))


def quick(policy, **options):
    return searched(policy, **{"methods": ["group-penalty"], "most_shortlisted": 1} | options)


def finals(found):
    return {attempt.name: trial for attempt, trial in found.shortlist}


def halves(folder):
    return [pd.read_parquet(folder / f"{name}.parquet") for name in ("train", "holdout")]


def scores_of(folder):
    """Through the saved policy's own loader."""
    loaded = load_policy(folder / "policy.yaml", installed().metrics)
    return prepare_inputs(
        loaded, None, None, installed(), trust_model=False, is_held=True
    ).portfolio.book.roles


def assert_reproduced(found, out):
    for attempt, trial in found.shortlist:
        folder = out / attempt.folder
        again = fairgate.check(folder / "policy.yaml").model_dump(mode="json")
        reported = json.loads((folder / "findings.json").read_text())
        assert (again["checks"], again["model"]) == (reported["checks"], reported["model"])
        assert again["verdict"] == trial.verdict


@pytest.fixture(scope="module")
def credit(tmp_path_factory):
    policy = write_case(tmp_path_factory.mktemp("credit"))
    return searched(policy, allow_direct=True, most_shortlisted=8)


@pytest.fixture
def as_challenger(monkeypatch):
    def swap(fit):
        method = Method(name="challenger", summary="", fit=fit)
        monkeypatch.setitem(installed().methods, "challenger", method)

    return swap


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


@pytest.mark.parametrize("basis", ["rate", "total"])
def test_prices_keep_the_total_premium(tmp_path, basis):
    model = {"path": "model.txt", "offset": "log(years)"}
    score = {"higher_is": "worse", "basis": basis}
    policy = write_case(tmp_path, PRICING, model=model, score=score)
    found, out = searched(policy, methods=["lindholm", "drop-inputs", "reweighing"])
    years = halves(tmp_path)[1]["years"] if basis == "rate" else 1
    assert "yes-or-no" in found.skipped["reweighing"]
    assert "lindholm" in finals(found)
    for attempt, _ in found.shortlist:
        total = (scores_of(out / attempt.folder)["score"] * years).sum()
        assert total == pytest.approx((scores_of(tmp_path)["score"] * years).sum())
    assert_reproduced(found, out)
    (blind,) = (each for each in found.attempts if each.name == "lindholm")
    assert blind.protected_inputs == []
    gaps = [each.shortlisting.disparities["gate"].excess for each in (blind, found.attempts[0])]
    assert gaps[0] < gaps[1] - 0.1


def test_a_strong_penalty_on_claim_amounts_does_not_overflow(tmp_path):
    frame = people()
    frame["claims"] *= np.random.default_rng(0).gamma(1, 900, len(frame))
    frame.loc[frame.index[frame["claims"] == 0][:20], "years"] = 0.001
    checks = {"gate": {"metric": "distance_correlation", "by": [["sex", "age"]], "max": 0.05}}
    sections = {"protected": {"sex": {}, "age": {}}, "checks": checks}
    policy = write_case(tmp_path, PRICING, frame, {"objective": "tweedie"}, **sections)
    found, _ = quick(policy, methods=["dependence-penalty"])
    assert found.learner["objective"] == "tweedie"
    gaps = [trial.disparities["gate"].value for trial in finals(found).values()]
    assert min(gaps) < found.incumbent.disparities["gate"].value / 2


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


def test_the_challenger_is_the_regression_that_statsmodels_fits(tmp_path, as_challenger):
    challenger, fitted = installed().methods["challenger"], []

    def spy(training, strength):
        fitted.append((training, challenger.fit(training, strength)))
        return fitted[-1][1]

    as_challenger(spy)
    quick(write_case(tmp_path), methods=["challenger"])
    training, candidate = fitted[0]
    rows = pd.DataFrame(training.columns | {"default": training.target})
    glm = smf.glm("default ~ income + debt + hobby + C(region)", rows, family=Binomial()).fit()
    assert candidate.predict(training.columns, None) == pytest.approx(glm.predict(rows), abs=0.003)
    assert Candidate.model_validate_json(candidate.content()) == candidate


def test_counterfactual_calibration_steadies_the_twins(tmp_path):
    policy = write_case(tmp_path, checks=CREDIT["checks"] | {"twins": STABILITY})
    found, out = quick(policy, methods=["counterfactual"])
    steady = {each.name: each.shortlisting.disparities["twins"].value for each in found.attempts}
    assert steady["counterfactual-0"] > steady["retrained"] + 0.3
    assert_reproduced(found, out)


def test_a_score_in_points_with_recorded_decisions_weights_and_a_lookup(tmp_path):
    frame = people().assign(points=lambda f: 600 + 40 * f["income"] - 15 * f["hobby"])
    frame = frame.assign(approved=frame["points"] > 570, w=1 + frame["id"] % 2)
    frame.loc[frame["points"] < 520, "default"] = np.nan
    frame[["id", "sex"]].to_csv(tmp_path / "sexes.csv", index=False)
    sections = {
        "model": None,
        "data": {"path": "holdout.parquet", "protected": {"path": "sexes.csv", "key": "id"}},
        "score": {"column": "points", "higher_is": "better"},
        "decision": {"column": "approved", "favourable": True},
        "outcome": CREDIT["outcome"] | {"missing": "unobserved"},
        "weight": "w",
    }
    policy = write_case(tmp_path, frame=frame.drop(columns="sex"), **sections)
    train = halves(tmp_path)[0].drop(columns=["points", "approved"])
    train.to_csv(tmp_path / "train.csv", index=False)
    with pytest.raises(FairgateError, match="--inputs income,debt"):
        quick(policy)
    with pytest.raises(FairgateError, match="'default' is the policy's outcome"):
        quick(policy, inputs=["income", "default"])
    found, out = quick(
        policy, train=tmp_path / "train.csv", inputs=INPUTS, methods=["approval-penalty"]
    )
    assert list(found.incumbent.costs) == ["auc"]
    assert max(trial.disparities["gate"].value for trial in finals(found).values()) > 0.85
    assert_reproduced(found, out)
    # A gap of 20 points would be no limit at all on a probability.
    in_points = {"gap": {"metric": "mean_score_difference", "within": 20}}
    with pytest.raises(PolicyError, match="would not mean the same"):
        quick(write_case(tmp_path, frame=frame, checks=in_points, **sections), inputs=INPUTS)


def test_constraints_follow_their_inputs_when_one_is_dropped(tmp_path):
    settings = {"monotone_constraints": [-1, 1, 0, 0], "interaction_constraints": [[0, 2], [1, 3]]}
    _, out = quick(
        write_case(tmp_path, settings=settings), methods=["drop-inputs"], most_shortlisted=2
    )
    booster = lightgbm.Booster(model_file=out / "candidates/drop-inputs-1/model.txt")
    assert booster.params["monotone_constraints"] == [-1, 1, 0]
    assert booster.params["interaction_constraints"] == [[0], [1, 2]]


def test_a_model_of_another_kind_gets_the_default_learner_and_needs_trust(tmp_path):
    policy, frame = write_case(tmp_path, model="model.pkl"), people(seed=5)
    model = LogisticRegression().fit(frame[INPUTS[:3]], frame["default"])
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(model))
    with pytest.raises(FairgateError, match="--trust-model"):
        quick(policy)
    found, out = quick(policy, methods=["reweighing"], trust_model=True)
    assert (found.is_incumbents_learner, found.attempts[0].inputs) == (False, INPUTS[:3])
    assert_reproduced(found, out)


@pytest.mark.parametrize(
    "leak",
    [
        lambda train, held_out: pd.concat([train, train[:500], held_out[:1]]),
        lambda train, held_out: pd.concat([train, held_out[:1]]).drop(columns="id"),
        lambda train, held_out: pd.concat([train, held_out[:30]]).assign(id=-1),
        lambda train, held_out: pd.concat([train, held_out.assign(debt=held_out["debt"] * 1.001)]),
        lambda train, held_out: pd.concat([train, held_out[:15].assign(years=0.5)]),
        lambda train, held_out: held_out.astype({"income": "float32"}).rename(columns=str.upper),
    ],
)
def test_training_rows_that_are_also_held_out_are_refused(tmp_path, leak):
    policy = write_case(tmp_path)
    leak(*halves(tmp_path)).to_csv(tmp_path / "leaky.csv", index=False)
    with pytest.raises(DataError, match=r"leaky.csv: it shares rows with .*first at"):
        quick(policy, train=tmp_path / "leaky.csv")


@pytest.mark.parametrize("permitted", [{}, {"permitted_input": "actuarial factor"}])
def test_candidates_take_a_protected_input_only_if_it_is_permitted(tmp_path, permitted):
    frame = people().assign(decade=lambda each: each["age"] // 10)
    protected = {"sex": {}, "age": {"bands": [40]} | permitted}
    policy = write_case(tmp_path, frame=frame, protected=protected)
    found, _ = quick(policy, inputs=[*INPUTS, "age", "decade", "sex"], methods=["reweighing"])
    kept, withheld = (["age", "decade"], ["sex"]) if permitted else ([], ["age", "decade", "sex"])
    assert {tuple(each.inputs) for each in found.attempts} == {(*INPUTS, *kept)}
    assert found.withheld_inputs == withheld
    assert f"trained without {', '.join(withheld)}:" in " ".join(str(found).split())


@pytest.mark.parametrize(
    ("sections", "still_listed"),
    [({"model": None, "score": {"column": "risk", "higher_is": "worse"}}, None), ({}, ["years"])],
)
def test_a_candidate_is_not_judged_on_an_input_that_it_dropped(tmp_path, sections, still_listed):
    frame = people().assign(risk=lambda each: 1 / (1 + np.exp(2 + each["income"] - each["hobby"])))
    proxies = {"metric": "proxy_strength", "max": 0.2, "inputs": ["hobby", "years"]}
    policy = write_case(tmp_path, frame=frame, checks={"proxies": proxies}, **sections)
    found, out = quick(policy, inputs=INPUTS, methods=["drop-inputs"], most_shortlisted=2)
    verdicts = [finals(found)[name].verdict for name in ("retrained", "drop-inputs-1")]
    assert verdicts == ["fail", "pass"]
    saved = yaml.safe_load((out / "candidates/drop-inputs-1/policy.yaml").read_text())
    assert saved["checks"]["proxies"].get("inputs") == still_listed


def test_different_people_with_identical_rows_are_no_overlap_but_a_leak_among_them_is(tmp_path):
    frame = (
        people()
        .round({"income": 1, "debt": 0, "hobby": 0})
        .drop(columns=["age", "years", "claims"])
    )
    policy, (train, held_out) = write_case(tmp_path, frame=frame), halves(tmp_path)
    assert len(train.drop(columns="id").merge(held_out.drop(columns="id"))) > 100
    quick(policy, train=train.drop(columns="id"), methods=["reweighing"])
    with pytest.raises(DataError, match="shares rows"):
        quick(policy, train=pd.concat([train, held_out]).drop(columns="id"))


@pytest.mark.parametrize(
    ("options", "sections", "message"),
    [
        ({"methods": ["reject-option"]}, {}, "add --allow-direct"),
        ({"methods": ["group-penalt"]}, {}, "Did you mean 'group-penalty'"),
        ({"methods": ["lindholm"]}, {}, "It needs a price"),
        ({"by": ["sx"]}, {}, "Did you mean 'sex'"),
        ({"inputs": ["sex"]}, {}, "none is left to train on"),
        ({"most_shortlisted": 0}, {}, "Give 1 or more"),
        ({"train": people(20, seed=3)}, {}, "Use more rows"),
        ({"train": people(seed=3).drop(columns="debt")}, {}, "no column 'debt'"),
        ({}, {"outcome": None}, "needs an `outcome`"),
        ({}, {"decision": {"favourable_if": "score < 2"}}, "no approval rate"),
    ],
)
def test_mistakes_are_explained(tmp_path, options, sections, message):
    with pytest.raises(FairgateError, match=message):
        quick(write_case(tmp_path, **sections), **options)


def test_a_spoilt_candidate_is_recorded_and_a_hidden_attribute_is_refused(tmp_path, as_challenger):
    policy = write_case(tmp_path)
    as_challenger(lambda training, _: Candidate(link="logit", inputs=training.levels))
    found, _ = quick(policy, methods=["challenger"])
    assert list(finals(found)) == ["retrained"]
    assert "challenger could not be judged" in str(found)
    as_challenger(lambda *_: Candidate(link="logit", inputs={"sex": ["female", "male"]}))
    with pytest.raises(fairgate.PluginError, match="`needs_attribute` is false"):
        quick(policy, methods=["challenger"])


def test_registering_the_methods_imports_nothing_heavy():
    script = (
        "import sys, fairgate.registry as r; assert r.installed().methods; "
        "assert not {'numpy', 'lightgbm'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_saved_searchs_policies_are_not_taken_for_live_ones(credit):
    _, out = credit
    policies = list(out.rglob("policy.yaml"))

    def content(path):
        return path.read_bytes() if path.is_file() else None

    assert len(policies) > 1
    assert all(is_in_bundle(policy, content) for policy in policies)
    assert not is_in_bundle(out.with_name("policy.yaml"), content)
