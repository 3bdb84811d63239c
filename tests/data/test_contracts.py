import hashlib
import json
import os
import re
import subprocess
import sys

import pandera.pandas as pa
import pytest
import yaml

import fairgate
from fairgate import DataError, PolicyError
from fairgate.report.html import render_html
from fairgate.report.json import render_json
from fairgate.report.text import render_text
from tests.books import approvals, policy

BOOK = approvals({"male": (600, 1000), "female": (600, 1000)}).assign(
    id=lambda b: b.index, age=lambda b: 20 + b.index % 50, postcode="01000", flag=True
)
DIRTY = BOOK.assign(
    age=BOOK.age.where(BOOK.index > 2, 987654), postcode=["secret", *BOOK.postcode[1:]]
)


@pytest.fixture
def run(tmp_path):
    def run(rules, book=BOOK, key="contract", kind="csv", **data):
        (tmp_path / "rules").write_text(rules)
        if kind != "frame":
            getattr(book, f"to_{kind}")(tmp_path / f"book.{kind}", index=False)
            book = tmp_path / f"book.{kind}"
        return fairgate.check(policy(data={key: tmp_path / "rules", **data}), book)

    return run


def broken(result):
    findings = [each for each in result.checks[-1].findings if each.verdict == "fail"]
    return {each.group[0]: each.details["breaking_rows"] for each in findings}


def assert_no_values(result, capfd):
    shown = render_json(result) + render_html(result) + render_text(result)
    assert not {"secret", "987654"} & set(re.findall(r"\w+", shown + "".join(capfd.readouterr())))


SCHEMA = pa.DataFrameSchema(
    {
        "sex": pa.Column("category", pa.Check.isin(["female", "male"])),
        "approved": pa.Column("int8"),
        "id": pa.Column("Int64", unique=True),
        "age": pa.Column(float, pa.Check.in_range(18, 100, n_failure_cases=1)),
        "postcode": pa.Column(str, pa.Check.str_matches(r"\d{5}")),
        "flag": pa.Column(bool),
    },
    strict=True,
)


@pytest.mark.parametrize("kind", ["csv", "parquet", "frame"])
@pytest.mark.parametrize("minimal", [True, False])
def test_a_schema_that_pandera_wrote_gates_with_counts_only(run, capfd, kind, minimal):
    text = SCHEMA.to_yaml(minimal=minimal)
    clean = run(text, kind=kind)
    assert (clean.verdict, clean.checks[-1].id, broken(clean)) == ("pass", "data.contract", {})
    digest = hashlib.sha256(text.encode()).hexdigest()
    assert clean.data.reading["contract"] == {"file": "rules", "sha256": digest}
    dirty = run(text, DIRTY, kind=kind)
    assert dirty.verdict == "fail"
    assert broken(dirty) == {"in_range on age": 3, "str_matches on postcode": 1}
    assert_no_values(dirty, capfd)


@pytest.mark.parametrize(
    ("rules", "book", "expected"),
    [
        ('columns: {x: {notin: ["e\\u0301"]}}', BOOK.assign(x="\u00e9"), {"notin on x": 2000}),
        ('columns: {x: {notin: ["\\u00e9"]}}', BOOK.assign(x=" e\u0301"), {"notin on x": 2000}),
        ("columns: {income: {}}", BOOK, {"required on income": None}),
        ("columns: {'inc.*': {regex: true}}", BOOK, {"required on inc.*": None}),
        ("columns: {'a.e': {regex: true, le: 100}}", DIRTY, {"less_than_or_equal_to on age": 3}),
        ("columns: {AGE: {le: 100}}", DIRTY, {"less_than_or_equal_to on AGE": 3}),
        ("columns: {age: {checks: {le: 100}}}", DIRTY, {"less_than_or_equal_to on age": 3}),
        ("columns: {age: {}}", BOOK.assign(age=[None, *BOOK.age[1:]]), {"nullable on age": 1}),
        ("columns: {sex: {unique: true}}", BOOK, {"unique on sex": 2000}),
        ("columns: {sex: {ge: 1}}", BOOK, {"greater_than_or_equal_to on sex": None}),
        ("columns: {sex: {dtype: bool, coerce: true}}", BOOK, {"dtype on sex": None}),
        (
            "columns: {age: {dtype: int64, coerce: true}}",
            BOOK.assign(age=1.5),
            {"dtype on age": None},
        ),
        ("columns: {id: {dtype: int8}}", BOOK, {"dtype on id": None}),
        (
            "{columns: {sex: {}}, dtype: int64, coerce: true}",
            BOOK[["sex", "approved"]],
            {"dtype on sex": None},
        ),
        ("{columns: {sex: {}}, unique: [sex, age]}", BOOK, {"unique": None}),
        (
            "{columns: {sex: {}}, strict: true}",
            BOOK[["sex", "approved"]],
            {"strict on approved": None},
        ),
    ],
)
def test_a_broken_rule_fails(run, rules, book, expected):
    assert broken(run(rules, book)) == expected


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("", "no `columns`"),
        ("colums: {age: {ge: 18}}", "rules:1: unknown key 'colums'. Did you mean 'columns'"),
        ("columns:\n  age:\n    greater_then: 18", "rules:3: .*Did you mean 'greater_than'"),
        ("columns: {age: {checks: {isinn: [1]}}}", "unknown rule 'isinn'"),
        ("columns: {age: {in_range: {min_value: 1, max_valu: 2}}}", "Did you mean 'max_value'"),
        ("columns: {age: {ge: 90, checks: {le: 100}}}", "ignores 'ge' beside `checks`"),
        ("columns: {age: {ge: 90}, age: {ge: 1}}", "'age' is given twice"),
        ("columns: {age: {nullable: flase}}", "takes true or false"),
        ("columns: {sex: {notin: male}}", "takes a list"),
        ("columns: {age: {ge: {value: 90, raise_warning: true}}}", "would hide rows"),
        ("columns: {age: {default: 0}}", "would hide rows"),
        ("{columns: {age: {ge: 90}}, drop_invalid_rows: true}", "would hide rows"),
        ("columns: {agee: {ge: 90, required: false}}", "none of its rules applies"),
        ("columns: {age: {dtype: whole}}", "pandera cannot load it"),
        ("columns: {age: [", "not valid YAML"),
    ],
)
def test_a_schema_that_would_test_less_than_it_says_is_refused(run, rules, message):
    with pytest.raises(DataError, match=message):
        run(rules)


def test_a_contract_that_is_absent_is_refused():
    with pytest.raises(PolicyError, match=r"policy:\d+: absent.yaml: cannot read the contract"):
        fairgate.check(policy(data={"contract": "absent.yaml"}), BOOK)


def test_a_contract_reaches_joined_attributes(run, tmp_path):
    BOOK[["id", "sex"]][5:].to_csv(tmp_path / "people.csv", index=False)
    lookup = {"path": tmp_path / "people.csv", "key": "id"}
    result = run("columns: {sex: {nullable: false}}", BOOK.drop(columns="sex"), protected=lookup)
    assert broken(result) == {"nullable on sex": 5}


def test_the_environment_cannot_switch_a_contract_off(tmp_path):
    DIRTY.to_csv(tmp_path / "book.csv", index=False)
    (tmp_path / "rules.yaml").write_text("columns: {age: {le: 100}}")
    data = {"path": "book.csv", "contract": "rules.yaml"}
    (tmp_path / "policy.yaml").write_text(yaml.safe_dump(policy(data=data)))
    off = {"PANDERA_VALIDATION_ENABLED": "False", "PANDERA_VALIDATION_DEPTH": "SCHEMA_ONLY"}
    command = [sys.executable, "-m", "fairgate", "check", "policy.yaml"]
    ran = subprocess.run(
        command, cwd=tmp_path, env=os.environ | off, capture_output=True, check=False
    )
    assert (ran.returncode, b"3 of 2,000 rows break it" in ran.stdout) == (1, True)


def suite(*expectations):
    listed = [{"type": f"expect_{kind}", "kwargs": kwargs} for kind, kwargs in expectations]
    return json.dumps({"name": "book", "expectations": listed})


AGES = ("column_values_to_be_between", {"column": "age", "max_value": 100})


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_suite_that_great_expectations_wrote_gates_with_counts_only(run, capfd, kind):
    import great_expectations as gx

    gx.get_context(mode="ephemeral")
    expectations = [
        gx.expectations.ExpectColumnValuesToBeBetween(column="age", max_value=100),
        gx.expectations.ExpectColumnValuesToBeBetween(column="age", max_value=99, mostly=0.9),
        gx.expectations.ExpectColumnMaxToBeBetween(column="age", max_value=100),
        gx.expectations.ExpectColumnValuesToBeInSet(column="postcode", value_set=["01000"]),
        gx.expectations.ExpectColumnValuesToBeOfType(column="id", type_="int64"),
        gx.expectations.ExpectTableRowCountToBeBetween(min_value=100),
    ]
    text = json.dumps(gx.ExpectationSuite("book", expectations).to_json_dict())
    clean = run(text, key="expectations", kind=kind)
    assert (clean.verdict, len(clean.checks[-1].findings)) == ("pass", 6)
    dirty = run(text, DIRTY, "expectations", kind)
    assert broken(dirty) == {
        "expect_column_values_to_be_between on age": 3,
        "expect_column_max_to_be_between on age": None,
        "expect_column_values_to_be_in_set on postcode": 1,
    }
    assert_no_values(dirty, capfd)


@pytest.mark.slow
def test_contracts_run_without_warnings_beside_pyspark(tmp_path):
    """Both libraries import it, and under `python -c` it exits unless it has all its extras."""
    BOOK.to_csv(tmp_path / "book.csv", index=False)
    (tmp_path / "rules.yaml").write_text("columns: {age: {le: 100}}")
    (tmp_path / "suite.json").write_text(suite(AGES))
    data = {"path": "book.csv", "contract": "rules.yaml", "expectations": "suite.json"}
    script = f"import fairgate; print(fairgate.check({policy(data=data)}).verdict)"
    ran = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert (ran.stdout, "Warning" in ran.stderr) == ("pass\n", False)


@pytest.mark.slow
@pytest.mark.parametrize("column", ["income", "postcode"])
def test_an_expectation_that_cannot_be_applied_fails(run, capfd, column):
    result = run(suite((AGES[0], AGES[1] | {"column": column})), DIRTY, "expectations")
    assert (result.verdict, list(broken(result).values())) == ("fail", [None])
    assert_no_values(result, capfd)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (suite(), "has no `expectations`"),
        (suite(AGES, ("column_values_to_be_betwen", AGES[1])), "2 has the unknown type.*between"),
        (suite((AGES[0], AGES[1] | {"min_valu": 90})), "1 is not valid.*min_valu"),
        (suite((AGES[0], {"column": "age"})), "1 is not valid"),
        (suite((AGES[0], AGES[1] | {"row_condition": "age < 0"})), "would run as code"),
        (suite(AGES).replace('"type"', '"expectation_type"'), "1.0 or later"),
        (suite(AGES).replace("100", '1, "max_value": 100'), "given twice"),
        ("{", "not valid JSON"),
    ],
)
def test_a_suite_that_would_test_less_than_it_says_is_refused(run, text, message):
    with pytest.raises(DataError, match=message):
        run(text, key="expectations")


def test_a_missing_extra_is_named_with_its_install_command(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "great_expectations", None)
    with pytest.raises(DataError, match=r'pip install ".\[great-expectations\]"'):
        run(suite(AGES), key="expectations")


@pytest.mark.parametrize(
    "rule", ["notin: [NO]", "not_equal_to: no", "notin: [01000]", "isin: [18:25]", "le: 1e6"]
)
def test_a_value_that_yaml_would_misread_is_refused(run, rule):
    with pytest.raises(DataError, match="rules:2: YAML does not read"):
        run("columns:\n  postcode: {" + rule + "}")


def test_a_quoted_code_is_read_as_typed(run):
    assert broken(run("columns:\n  postcode: {notin: ['01000', 08]}")) == {
        "notin on postcode": 2000
    }


def test_a_broken_pattern_is_refused_with_its_line(run):
    with pytest.raises(DataError, match=r"rules:2: '\(' is not a regular expression"):
        run("columns:\n  postcode: {str_matches: (}")
