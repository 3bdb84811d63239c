from pathlib import Path

import pytest
import yaml

import fairgate
from fairgate import PolicyError
from fairgate.policy.loading import load_policy
from fairgate.registry import installed
from tests.books import approvals, write_gate

STANDARD = """fairgate: 1
data: {contract: contract.yaml}
owner: Head of Model Risk
outcome: {column: default, favourable: 0}
score: {column: pd, higher_is: worse}
decision: {favourable_if: score < 0.2}
protected:
  sex: {reference: male}
  age: {bands: [25, 60]}
checks:
  ratio:
    metric: disparate_impact_ratio
    pairs: true
    min: 0.8
    warn: {min: 0.9}
    waivable: false
    maps_to: gdpr/recital-71
  gap: {metric: adjusted_difference, controls: income, within: 0.1, where: {product: [card, loan]}}
  ranking: {metric: auc, min: 0.7}
waiver_rules: {approvers: [CRO, CEO], max_months: 6}
"""
HEIR = "fairgate: 1\nextends: ../standards/retail.yaml\n"
RATIO = "checks: {a: {metric: disparate_impact_ratio, min: 0.8}}\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    for folder in ("standards", "model"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / "model")

    def load(text, standard=STANDARD, **others):
        for name, content in {"retail": standard, **others}.items():
            Path(f"../standards/{name}.yaml").write_text(content)
        Path("p.yaml").write_text(text)
        return load_policy("p.yaml", installed().metrics)

    return load


@pytest.fixture
def mistakes(load):
    def mistakes(*texts, **others):
        with pytest.raises(PolicyError) as refusal:
            load(*texts, **others)
        return str(refusal.value).splitlines()

    return mistakes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("checks: {ratio: {min: 0.79}}", "widens from at least 0.8 to at least 0.79"),
        ("checks: {ratio: {within: 0.3}}", "widens"),
        ("checks: {gap: {within: 0.11}}", "widens"),
        ("checks: {gap: {min: -0.05}}", "widens from -0.1 to 0.1 to at least -0.05"),
        ("checks: {ratio: {warn: {min: 0.85}}}", "`warn` widens"),
        ("checks: {ratio: {warn: {max: 1.5}}}", "`warn` widens"),
        ("checks: {ranking: {metric: accuracy}}", "`metric` changes from auc to accuracy"),
        ("checks: {ratio: {by: sex}}", "leaves out the groupings by age; sex and age"),
        ("checks: {gap: {by: [[sex, age]]}}", "leaves out the groupings by sex; age"),
        ("checks: {ratio: {pairs: false}}", "`pairs` leaves out"),
        ("checks: {ratio: {without: age}}", "`without` leaves out"),
        ("checks: {gap: {involving: sex}}", "`involving` leaves out"),
        ("checks: {ranking: {by: sex}}", "the whole book"),
        ("checks: {ratio: {where: {product: card}}}", "`where` changes"),
        ("checks: {gap: {where: {product: card}}}", "`where` changes"),
        ("checks: {gap: {controls: [income, postcode]}}", "`controls` changes"),
        ("checks: {gap: {of: score}}", "`of` changes"),
        ("checks: {ratio: {report_only: too hard}}", "`report_only` is added"),
        ("checks: {ratio: {one_way: too hard}}", "`one_way` is added"),
        ("checks: {ratio: {when_uncertain: use_estimate}}", "from block to use_estimate"),
        ("checks: {ratio: {waivable: true}}", "`waivable` changes"),
        ("checks: {ratio: {owner: The modeller}}", "`owner` changes"),
        ("declined: {ratio: too hard}", "check 'ratio' is removed"),
        ("owner: The modeller", "`owner` changes"),
        ("statistics: {confidence: 0.9}", "`confidence` changes"),
        ("statistics: {when_uncertain: warn}", "from block to warn"),
        ("statistics: {max_unassessed: 0.5}", "`max_unassessed` changes"),
        ("statistics: {seed: 7}", "`seed` changes"),
        ("protected: {age: {bands: [18]}}", "`bands` changes from [25, 60] to [18]"),
        ("protected: {sex: {reference: female}}", "`reference` changes"),
        ("protected: {sex: {column: coin_toss}}", "`column` changes"),
        ("protected: {sex: {groups: {male: [male, female]}}}", "`groups` changes"),
        ("protected: {sex: {missing: exclude}}", "`missing` changes"),
        ("outcome: {column: default, favourable: 1}", "`outcome` changes"),
        ("score: {column: other, higher_is: worse}", "`score` changes"),
        ("decision: {favourable_if: score < 0.99}", "`decision` changes"),
        ("data: {contract: lax.yaml}", "`contract` is replaced"),
        ("weight: chosen_to_pass", "`weight` changes"),
        ("waiver_rules: {max_months: 12}", "`max_months` changes"),
        ("waiver_rules: {approvers: [CRO, The modeller]}", "`approvers` changes"),
    ],
)
def test_each_way_of_loosening_is_refused(mistakes, change, message):
    (found,) = mistakes(HEIR + change)
    assert found.startswith("p.yaml:3: ")
    assert message in found
    assert "../standards/retail.yaml" in found


@pytest.mark.parametrize("emptied", ["checks:", "checks: {ratio: }", "checks: []", "statistics:"])
def test_a_blank_does_not_erase_what_is_inherited(mistakes, emptied):
    assert mistakes(HEIR + emptied)[0].startswith("p.yaml:3: ")


def test_tightening_is_allowed(load):
    loaded = load(
        HEIR
        + """protected: {sex: , region: {}}
checks:
  ratio: {min: 0.85, maps_to: eba/para-54}
  gap: {min: -0.05, max: 0.1, by: [region, age, sex, [sex, age]], waivable: false}
  more: {metric: gini, min: 0.4}
statistics: {confidence: 0.99, max_unassessed: 0.01}
waiver_rules: {approvers: CRO, max_months: 3}
"""
    )
    ratio, gap, _, more = loaded.checks
    assert (ratio.tolerance.min, len(ratio.groupings), gap.tolerance.min) == (0.85, 6, -0.05)
    assert ratio.spec.maps_to == ["gdpr/recital-71", "eba/para-54"]
    assert (loaded.name, more.owner) == ("p", "Head of Model Risk")
    assert [file.name for file in loaded.files] == ["p.yaml", "retail.yaml"]


@pytest.mark.parametrize(
    ("minority", "tightening", "verdict"),
    [
        ((140, 300), {"statistics": {"confidence": 0.999999999}}, "fail"),
        ((160, 300), {"checks": {"gate": {"min": 0.9}}}, "inconclusive"),
        ((153, 300), {"statistics": {"confidence": 0.999}}, "inconclusive"),
    ],
)
def test_tightening_never_lets_through_what_the_standard_stops(
    tmp_path, minority, tightening, verdict
):
    book = approvals({"a": (6000, 10_000), "b": (6000, 10_000), "c": minority})
    standard = write_gate(tmp_path, book)
    heir = fairgate.check({"fairgate": 1, "extends": standard} | tightening)
    assert fairgate.check(standard).verdict == verdict
    assert not heir.passed
    assert fairgate.check(heir.save(tmp_path / "b") / "policy.yaml", book).checks == heir.checks

    by_itself = yaml.safe_load(heir.resolved_policy)
    del by_itself["checks"]["gate"]["inherited"]
    # A narrower tolerance would excuse the group as too small. More confidence does not.
    assert fairgate.check(by_itself, book).passed == ("checks" in tightening)


def test_a_file_in_between_cannot_launder_a_loosening(mistakes):
    between = "fairgate: 1\nextends: retail.yaml\n\n\nchecks: {ratio: {min: 0.1}}"
    (found,) = mistakes("fairgate: 1\nextends: ../standards/team.yaml", team=between)
    assert found.startswith("../standards/team.yaml:5: check 'ratio': the tolerance widens")


@pytest.mark.parametrize("order", [("retail", "lax"), ("lax", "retail")])
def test_a_second_parent_cannot_loosen_the_first(mistakes, order):
    lax = "fairgate: 1\nchecks: {ratio: {metric: disparate_impact_ratio, min: 0.1, one_way: why}}"
    parents = ", ".join(f"../standards/{name}.yaml" for name in order)
    assert "`one_way` is added" in "".join(mistakes(f"fairgate: 1\nextends: [{parents}]", lax=lax))


def test_a_standard_cannot_narrow_groupings_that_its_heirs_would_have(mistakes):
    (found,) = mistakes(HEIR + "checks: {a: {by: sex}}", "fairgate: 1\n" + RATIO)
    assert "`by` leaves out" in found


def test_each_mistake_is_placed_in_its_own_file(mistakes):
    standard = STANDARD.replace("min: 0.7", "min: high").replace("pairs:", "piars:")
    assert mistakes(HEIR + "checks: {ranking: {min: 0.1}}\nnmae: x", standard) == [
        "../standards/retail.yaml:19: 'min' takes a number, such as 0.8, not 'high'.",
        "../standards/retail.yaml:13: unknown key 'piars'. Did you mean 'pairs'?",
        "p.yaml:4: unknown key 'nmae'. Did you mean 'name'?",
    ]


@pytest.mark.parametrize(
    ("extends", "message"),
    [
        ("absent.yaml", "p.yaml:2: absent.yaml: cannot read the policy"),
        ("./p.yaml", "p.yaml:2: ./p.yaml extends this file in turn"),
        ("fairgate:credt", "p.yaml:2: unknown baseline 'fairgate:credt'. Did you mean"),
        ("credit", "p.yaml:2: no such file. Did you mean 'fairgate:credit'?"),
        ("{a: b}", "p.yaml:2: 'extends' takes a name"),
        ("", "p.yaml:2: 'extends' takes a name"),
    ],
)
def test_a_parent_that_cannot_be_found(mistakes, extends, message):
    assert mistakes(f"fairgate: 1\nextends: {extends}\n" + RATIO)[0].startswith(message)


def test_extending_has_a_limit_and_reads_a_shared_parent_once(load, mistakes):
    def ladder(rungs):
        files = {f"s{n}": f"fairgate: 1\nextends: [s{n + 1}.yaml, ./s{n + 1}.yaml]" for n in rungs}
        return files | {f"s{len(rungs)}": "fairgate: 1\n" + RATIO}

    heir = "fairgate: 1\nextends: ../standards/s0.yaml"
    assert len(load(heir, **ladder(range(31))).files) == 33
    assert "more than 32 deep" in mistakes(heir, **ladder(range(32)))[0]


def test_an_inherited_path_is_relative_to_the_file_that_holds_it(tmp_path):
    (tmp_path / "team").mkdir()
    write_gate(tmp_path / "team")
    approvals({"m": (600, 1000), "f": (600, 1000)}).to_csv(tmp_path / "book.csv")
    (tmp_path / "heir.yaml").write_text("fairgate: 1\nextends: team/policy.yaml")
    result = fairgate.check(tmp_path / "heir.yaml")
    assert (result.verdict, result.data.rows) == ("fail", 1000)
    assert "team" not in result.resolved_policy
