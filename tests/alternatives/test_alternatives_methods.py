import pickle
import subprocess
import sys

import lightgbm
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.linear_model import LogisticRegression
from statsmodels.genmod.families import Binomial

import fairgate
from fairgate import FairgateError
from fairgate.alternatives import Candidate, Method
from fairgate.registry import installed
from tests.alternative_books import CREDIT, INPUTS, PRICING, people, write_case
from tests.alternative_searches import assert_reproduced, finals, halves, quick, scores_of, searched

STABILITY = {
    "metric": "counterfactual_stability",
    "causes": {"hobby": ["sex"]},
    "epsilon": 0.05,
    "min": 0.5,
    "sample": 1000,
}


@pytest.fixture
def as_challenger(monkeypatch):
    def swap(fit):
        method = Method(name="challenger", summary="", fit=fit)
        monkeypatch.setitem(installed().methods, "challenger", method)

    return swap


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


def test_a_spoilt_candidate_is_recorded_and_a_hidden_attribute_is_refused(tmp_path, as_challenger):
    policy = write_case(tmp_path)
    as_challenger(lambda training, _: Candidate(link="logit", inputs=training.levels))
    found, _ = quick(policy, methods=["challenger"])
    assert list(finals(found)) == ["retrained"]
    assert "challenger could not be judged" in str(found)
    as_challenger(lambda *_: Candidate(link="logit", inputs={"sex": ["female", "male"]}))
    with pytest.raises(fairgate.PluginError, match="`needs_attribute` is false"):
        quick(policy, methods=["challenger"])


def test_data_that_change_during_a_search_are_refused(tmp_path, as_challenger):
    policy, held_out = write_case(tmp_path), halves(tmp_path)[1]

    def overwrite(training, _):
        held_out.assign(sex=np.roll(held_out["sex"], 1)).to_parquet(tmp_path / "holdout.parquet")
        return training.plain

    as_challenger(overwrite)
    with pytest.raises(FairgateError, match=r"holdout\.parquet: the file changed during"):
        quick(policy, methods=["challenger"])


def test_registering_the_methods_imports_nothing_heavy():
    script = (
        "import sys, fairgate.registry as r; assert r.installed().methods; "
        "assert not {'numpy', 'lightgbm'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
