import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.books import FOUR_FIFTHS
from tests.registry.registries import write_policy
from tests.registry.test_promote import day, waiver
from tests.repositories import edit

pytestmark = pytest.mark.slow


@pytest.fixture
def champion(registry):
    uri = registry.add()
    registry.promote(uri)
    assert registry.audit().code == 0
    return uri


def fault(ran):
    assert ran.code == 1, ran.err
    return ran.out


def test_an_alias_set_by_hand_is_listed(registry, champion):
    registry.bypass(champion, "shadow")
    out = fault(registry.command("audit-registry"))
    assert f"valid    {registry.name}@champion, version 1" in out
    assert f"INVALID  {registry.name}@shadow, version 1" in out
    assert registry.audit("--alias", "champion").code == 0


def test_a_copy_of_a_gated_version_has_no_evidence_of_its_own(registry, champion):
    copy = registry.client.copy_model_version(champion, registry.name)
    assert copy.tags["fairgate.verdict"] == "pass"
    registry.bypass(f"models:/{registry.name}/{copy.version}")
    assert "There is no record" in fault(registry.audit())


@pytest.mark.parametrize("file", ["model.lgb", "MLmodel", "added.py"])
def test_a_model_changed_since_its_promotion_is_listed(registry, champion, file):
    with (registry.files(champion) / file).open("a") as opened:
        opened.write("\n")
    assert "The digest of the model" in fault(registry.audit())


def test_evidence_that_is_changed_replaced_or_gone_is_listed(registry, champion):
    stored = registry.files(registry.version(champion).tags["fairgate.evidence"])
    (stored / "report.html").write_text("All is well.")
    assert "report.html was changed" in fault(registry.audit())
    shutil.rmtree(stored)
    fault(registry.audit())
    registry.command("check", "policy.yaml", "--model", registry.add(), "--out", stored)
    assert "not the bundle that was stored" in fault(registry.audit())


def test_a_later_failure_outweighs_an_earlier_pass(registry):
    uri = registry.add("fail")
    write_policy(Path(), FOUR_FIFTHS | {"min": 0.3})
    registry.promote(uri)
    registry.promote(uri, alias="staging")
    write_policy(Path())
    assert "The digest of the policy" in fault(registry.audit("--policy", "policy.yaml"))
    assert registry.promote(uri).code == 1
    assert "is fail" in fault(registry.audit())
    assert registry.audit("--alias", "staging").code == 0


def test_a_key_requires_signed_evidence(registry, champion):
    registry.command("keygen", "gate.key")
    assert "there is no signature.json" in fault(registry.audit("--key", "gate.key.pub"))
    registry.promote(champion, "--sign", "gate.key")
    assert registry.audit("--key", "gate.key.pub").code == 0


def test_evidence_lapses_with_its_waiver_and_with_age(registry, monkeypatch):
    class NextMonth(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(days=30)

    write_policy(Path(), waivers=waiver(day(10)))
    registry.promote(registry.add("fail"))
    registry.promote(registry.add(), alias="staging")
    assert registry.audit("--max-age", 1).code == 0
    monkeypatch.setattr("fairgate.plugins.mlflow.validity.datetime", NextMonth)
    assert "expired on" in fault(registry.audit("--alias", "champion"))
    assert registry.audit("--alias", "staging").code == 0
    assert "--max-age is 29" in fault(registry.audit("--alias", "staging", "--max-age", 29))


def test_an_audit_of_nothing_is_not_clean(registry):
    assert registry.audit().code == 2
    registry.bypass(registry.add())
    assert "Did you mean 'champion'?" in registry.audit("--alias", "champoin").err
    assert registry.command("audit-registry", "no such model").code == 2


def test_every_page_of_a_large_registry_is_read(registry):
    for number in range(100):
        registry.client.create_registered_model(f"a filler {number}")
    registry.bypass(registry.add(), "last")
    out = fault(registry.command("audit-registry", "--alias", "last"))
    assert f"INVALID  {registry.name}@last" in out


def test_a_gutted_contract_is_another_policy(registry):
    contract = Path("contract.yaml")
    contract.write_text("columns: {sex: {nullable: false}}")
    edit("policy.yaml", "data: book.csv", "data: {path: book.csv, contract: contract.yaml}")
    registry.promote(registry.add())
    assert registry.audit("--policy", "policy.yaml").code == 0
    edit(contract, "false", "true")
    assert "The digest of contract.yaml" in fault(registry.audit("--policy", "policy.yaml"))
    assert "`contract` is replaced" in fault(registry.promote(registry.add(), "--no-regression"))
