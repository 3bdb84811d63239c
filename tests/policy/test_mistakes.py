import numpy as np
import pytest

from fairgate import PolicyError
from fairgate.policy.loading import load_policy
from fairgate.registry import installed

HEAD = """fairgate: 1
score: {column: pd, higher_is: worse}
decision: {favourable_if: score < 0.2}
protected: {sex: {}}
"""
CHECK = "checks: {a: {metric: disparate_impact_ratio, min: 0.8}}\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text):
        (tmp_path / "p.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_policy("p.yaml", installed().metrics)

    return load


@pytest.fixture
def mistakes(load):
    def mistakes(text):
        with pytest.raises(PolicyError) as refusal:
            load(text)
        return str(refusal.value).splitlines()

    return mistakes


def test_all_mistakes_are_reported_at_once_with_lines_and_no_echoes(mistakes):
    found = mistakes(
        """fairgate: 1
score: {column: pd, higher_is: bigger}
decision: {favourable_if: score < 0.2}
protected:
  sex: {refrence: male}
checks:
  a:
    metric: disparate_impact_ratio
    min: 0.8
    min: 0.1
    by: [sx]
  b: {metric: aucc, min: 0.7}
  c: {metric: disparate_impact_ratio, min: high}
  d: {metric: auc, min: 0.7, wher: {a: b}}
"""
    )
    assert found == [
        "p.yaml:2: 'higher_is' takes 'worse' or 'better', not 'bigger'.",
        "p.yaml:5: unknown key 'refrence'. Did you mean 'reference'?",
        "p.yaml:9: 'min' is given twice, on lines 9 and 10. Keep one.",
        "p.yaml:11: 'sx' is not under `protected`. Did you mean 'sex'?",
        "p.yaml:12: unknown metric 'aucc'. Did you mean 'auc'?",
        "p.yaml:13: 'min' takes a number, such as 0.8, not 'high'.",
        "p.yaml:14: unknown key 'wher'. Did you mean 'where'?",
        "p.yaml:14: auc needs a yes-or-no outcome, such as "
        "`outcome: {column: default, favourable: 0}`.",
    ]


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ("metric: disparate_impact_ratio", "has no tolerance"),
        ("metric: disparate_impact_ratio, min: ", "'min' is blank"),
        ("metric: disparate_impact_ratio, min: .nan", "takes a number"),
        ("metric: disparate_impact_ratio, min: -inf", "finite number"),
        ("metric: disparate_impact_ratio, min: 80", "equal treatment gives"),
        ("metric: disparate_impact_ratio, min: 0.8, max: 0.5", "Swap them"),
        ("metric: disparate_impact_ratio, min: 0.8, within: 0.1", "already sets both"),
        ("metric: disparate_impact_ratio, min: 0.8, warn: {min: 0.7}", "no tighter"),
        ("metric: disparate_impact_ratio, min: 0.8, report_only: why", "nothing gates"),
        ("metric: disparate_impact_ratio, min: 0.8, by: []", "at least one item"),
        ("metric: disparate_impact_ratio, min: 0.8, by: [sex, sex]", "repeats sex"),
        ("metric: demographic_parity_difference, max: 0.1", "leaves that side open"),
        ("metric: demographic_parity_difference, within: 10", "not a percentage"),
        ("metric: mean_score_ratio, min: 0.8", "leaves that side open"),
        ("metric: adjusted_difference, within: 0.1", "'controls' is missing"),
        ("min: 0.8", "'metric' is missing"),
    ],
)
def test_a_mistake_in_a_check(mistakes, check, message):
    (found,) = mistakes(HEAD + "checks:\n  a: {" + check + "}")
    assert message in found


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ("fairgate: 1", "", "Begin the policy with `fairgate: 1`"),
        ("fairgate: 1", "fairgate: 2", "upgrade fairgate"),
        (CHECK, "", "'checks' is missing"),
        (CHECK, "checks: {}", "there are no checks"),
        (CHECK, "checks: [a]", "takes keys with values"),
        (", higher_is: worse", "", "'higher_is' is missing"),
        ("score < 0.2", "score > 0.2", "approves the worst scores"),
        ("score < 0.2", "pd < 0.2 or True", "is not a cut-off"),
        ("score < 0.2", "score < 0.2, column: ok", "Give one"),
        ("{sex: {}}", "{}", "needs an attribute"),
        ("{sex: {}}", "{age: {bands: [60, 25]}}", "must rise"),
        ("{sex: {}}", "{age: {bands: [25], reference: 25-60}}", "not a band"),
        ("{sex: {}}", "{sex: {reference: (not stated)}}", "cannot be the reference"),
        ("{sex: {}}", "{sex: {groups: {a: [x], b: [X]}}}", "in both"),
        ("{sex: {}}", "{sex: {}}\nexposure: years", "needs a `basis`"),
        ("{sex: {}}", "{sex: {}", "not valid YAML"),
    ],
)
def test_a_mistake_elsewhere(mistakes, before, after, message):
    (found,) = mistakes((HEAD + CHECK).replace(before, after))
    assert message in found


def test_the_adverse_side_follows_the_scores_direction(load):
    points = HEAD.replace("worse", "better").replace("<", ">")
    assert (
        load(points + "checks: {a: {metric: mean_score_ratio, min: 0.8}}").checks[0].low_is_adverse
    )


@pytest.mark.parametrize("label", ["no", "on", "010", "18:25", "null", "2027-01-01"])
def test_labels_are_read_as_typed(load, label):
    text = HEAD.replace("{sex: {}}", f"\n  sex:\n    reference: {label}") + CHECK
    assert load(text).policy.protected["sex"].reference == label


def test_a_number_may_have_an_exponent(load):
    assert load(HEAD + CHECK.replace("0.8", "1e-3")).checks[0].tolerance.min == 0.001


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_policy_saved_on_windows_loads(load, encoding):
    text = (HEAD + CHECK).replace("\n", "\r\n")
    assert load(text.encode(encoding)).policy == load(HEAD + CHECK).policy


def test_a_standard_needs_no_inputs(load):
    assert load("fairgate: 1\n" + CHECK).policy.is_standard


def test_merge_keys_share_settings(load):
    text = (
        HEAD
        + "checks:\n  a: &a {metric: disparate_impact_ratio, min: 0.8}\n  b: {<<: *a, min: 0.9}"
    )
    assert [check.tolerance.min for check in load(text).checks] == [0.8, 0.9]


ALIAS_BOMB = "a0: &a0 [lol]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#" * 1_000_001, "at most 1 MB"),
        ("a: " + "[" * 100_000, "more than 32 deep"),
        ("a: &a [*a]", "more than 32 deep"),
        ("a: &a {<<: *a}", "more than 32 deep"),
        (ALIAS_BOMB, "past 1 MB"),
        ("", "a policy is a mapping"),
        (b"name: caf\xe9", "Save the policy as UTF-8"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_is_past_the_limits_is_refused(mistakes, text, message):
    assert message in mistakes(text)[0]


def test_a_python_tag_runs_nothing(mistakes, tmp_path):
    mistakes(HEAD + CHECK + "name: !!python/object/apply:os.mkdir [made]")
    assert not (tmp_path / "made").exists()


def test_a_mapping_may_hold_numpy_numbers_but_no_live_objects():
    check = {"metric": "auc", "min": np.float64(0.7)}
    loaded = load_policy({"fairgate": 1, "checks": {"a": check}}, installed().metrics)
    assert loaded.checks[0].tolerance.min == 0.7
    with pytest.raises(PolicyError, match="Pass live objects as"):
        load_policy({"fairgate": 1, "data": object()}, installed().metrics)
