import numpy as np
import pandas as pd
import pytest
import yaml

from fairgate import DataError, FairgateError, PolicyError
from tests.alternative_books import CREDIT, INPUTS, people, write_case
from tests.alternative_searches import assert_reproduced, finals, halves, quick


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
