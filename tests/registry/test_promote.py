import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import fairgate
from fairgate.evidence.verifying import verify_bundle
from tests.books import FOUR_FIFTHS
from tests.registry.registries import book, write_policy

pytestmark = pytest.mark.slow

SIGNED = ("--bundle", "bundle", "--key", "gate.key.pub")


def day(offset):
    return datetime.now(UTC).date() + timedelta(days=offset)


def waiver(expires):
    terms = {"reason": "Under review", "approved_by": "Head of Model Risk"}
    return [{"check": "gate", "min": 0.4, "expires": expires, **terms}]


def sign(registry, uri, days_ago=0):
    registry.command("keygen", "gate.key")
    result = fairgate.check("policy.yaml", model=uri, as_of=day(-max(days_ago, 0)))
    dated = result.model_copy(update={"created": result.created - timedelta(days=days_ago)})
    dated.save("bundle", sign="gate.key")
    return result


def test_a_passing_version_gets_the_alias_and_its_evidence_is_stored(registry):
    uri = registry.add()
    ran = registry.promote(uri, "--out", "out")
    assert (ran.code, registry.holder()) == (0, uri), ran.err
    assert f"PROMOTED  {uri} has the alias champion." in ran.out
    assert "127.0.0.1" not in ran.out
    tags, local = registry.version(uri).tags, verify_bundle("out")
    assert verify_bundle(registry.files(tags["fairgate.evidence"])).files == local.files
    assert (tags["fairgate.verdict"], local.run.model.file) == ("pass", uri)
    for part in ("policy", "data", "model"):
        assert tags[f"fairgate.{part}_sha256"] == getattr(local.run, part).sha256
    assert registry.audit().code == 0


@pytest.mark.parametrize(("verdict", "code"), [("fail", 1), ("inconclusive", 3)])
def test_a_blocked_version_leaves_the_alias_where_it_was(registry, verdict, code):
    champion, challenger = registry.add(), registry.add(verdict)
    registry.promote(champion)
    ran = registry.promote(challenger)
    assert (ran.code, registry.holder()) == (code, champion)
    assert "NOT PROMOTED" in ran.out
    assert registry.version(challenger).tags["fairgate.verdict"] == verdict


def test_copied_tags_earn_neither_the_alias_nor_a_clean_audit(registry):
    champion = registry.add()
    registry.promote(champion)
    copy = registry.add("fail", tags=registry.version(champion).tags)
    assert registry.version(copy).tags["fairgate.verdict"] == "pass"
    registry.bypass(copy, "champion")
    assert "There is no record" in registry.audit().out
    registry.bypass(champion)
    assert (registry.promote(copy).code, registry.holder()) == (1, champion)


@pytest.mark.parametrize("fault", ["store is broken", "experiment is deleted", "upload is lost"])
def test_no_alias_is_set_if_the_evidence_cannot_be_stored(registry, monkeypatch, fault):
    uri, name = registry.add(), f"evidence of {registry.name}"
    experiment = registry.client.create_experiment(name)
    if fault == "store is broken":
        (registry.artefacts / experiment).write_text("a file, where the server needs a folder")
    elif fault == "experiment is deleted":
        registry.client.delete_experiment(experiment)
    else:
        monkeypatch.setattr(type(registry.client), "log_artifacts", lambda *_: None)
    ran = registry.promote(uri, "--experiment", name)
    assert (ran.code, registry.holder(), registry.version(uri).tags) == (2, None, {})
    assert "cannot store the evidence" in ran.err or "bundle is missing" in ran.err
    registry.bypass(uri)
    assert "There is no record" in registry.audit("--experiment", name).out


@pytest.fixture
def meanwhile(monkeypatch):
    """Does something while the gate runs."""

    def arrange(action):
        save = fairgate.Result.save
        monkeypatch.setattr(fairgate.Result, "save", lambda *a, **k: (action(), save(*a, **k))[1])

    return arrange


def test_the_version_that_was_gated_is_the_one_promoted(registry, meanwhile):
    good, bad = registry.add(), registry.add("fail")
    registry.bypass(good, "challenger")
    meanwhile(lambda: registry.bypass(bad, "challenger"))
    assert registry.promote(f"models:/{registry.name}@challenger").code == 0
    assert registry.holder() == good


def test_files_that_change_during_the_run_stop_the_promotion(registry, meanwhile):
    good, bad = registry.add(), registry.add("fail")
    meanwhile(lambda: shutil.copy(registry.files(bad) / "model.lgb", registry.files(good)))
    ran = registry.promote(good)
    assert (ran.code, registry.holder()) == (2, None)
    assert "its files changed" in ran.err


def test_an_alias_that_moves_during_the_run_is_left_alone(registry, meanwhile):
    ours, theirs = registry.add(), registry.add()
    meanwhile(lambda: registry.bypass(theirs))
    assert (registry.promote(ours).code, registry.holder()) == (2, theirs)


def test_a_signed_bundle_stands_in_for_a_run(registry):
    uri = registry.add()
    sign(registry, f"runs:/{registry.version(uri).run_id}/model", days_ago=6)
    ran = registry.promote(uri, *SIGNED)
    assert (ran.code, registry.holder()) == (0, uri), ran.out + ran.err
    assert not Path("evidence").exists()
    assert registry.audit("--key", "gate.key.pub", "--policy", "policy.yaml").code == 0


@pytest.mark.parametrize(("verdict", "code"), [("fail", 1), ("inconclusive", 3)])
def test_a_signed_bundle_that_blocks_still_blocks(registry, verdict, code):
    uri = registry.add(verdict)
    sign(registry, uri)
    assert (registry.promote(uri, *SIGNED).code, registry.holder()) == (code, None)


def append(name, text="\n"):
    with Path(name).open("a") as file:
        file.write(text)


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ("policy.yaml", "The digest of the policy"),
        ("standard.yaml", "that the policy draws on has changed"),
        ("book.csv", "The digest of the data"),
        ("contract.yaml", "The digest of contract.yaml"),
        ("people.csv", "The digest of people.csv"),
        ("earlier.csv", "The digest of earlier.csv"),
        ("bundle/result.json", "result.json was changed"),
    ],
)
def test_a_bundle_counts_only_for_the_files_that_it_was_made_from(registry, changed, message):
    Path("standard.yaml").write_text(
        "fairgate: 1\nchecks:\n  drift: {metric: population_stability, max: 0.25, "
        "baseline: earlier.csv}\n"
    )
    Path("contract.yaml").write_text("columns: {default: {dtype: int64}}\n")
    policy = write_policy(Path(), extends="standard.yaml")
    data = "{path: book.csv, contract: contract.yaml, protected: {path: people.csv, key: id}}"
    policy.write_text(policy.read_text().replace("book.csv", data))
    for name in ("book.csv", "people.csv", "earlier.csv"):
        book().to_csv(name, index_label="id")
    uri = registry.add()
    sign(registry, uri)
    assert registry.promote(uri, *SIGNED, alias="staging").code == 0
    append(changed)
    ran = registry.promote(uri, *SIGNED)
    assert (ran.code, registry.holder()) == (1, None)
    assert message in ran.out


def test_a_bundle_counts_only_for_its_own_model_and_signer(registry):
    good, bad = registry.add(), registry.add("fail")
    sign(registry, good)
    assert "The digest of the model" in registry.promote(bad, *SIGNED).out
    registry.command("keygen", "other.key")
    assert "names key" in registry.promote(good, *SIGNED[:3], "other.key.pub").out
    assert registry.holder() is None


@pytest.mark.parametrize(("days_ago", "message"), [(8, "--max-age is 7"), (-1, "in the future")])
def test_a_bundle_must_be_recent(registry, days_ago, message):
    uri = registry.add()
    sign(registry, uri, days_ago)
    assert message in registry.promote(uri, *SIGNED).out
    assert registry.holder() is None
    assert (registry.promote(uri, *SIGNED, "--max-age", 9).code == 0) == (days_ago > 0)


@pytest.mark.parametrize(("expires", "code"), [(-1, 1), (0, 0)])
def test_a_bundles_waivers_must_hold_today(registry, expires, code):
    write_policy(Path(), waivers=waiver(day(expires)))
    uri = registry.add("fail")
    assert sign(registry, uri, days_ago=2).verdict == "waived"
    ran = registry.promote(uri, *SIGNED)
    assert (ran.code, registry.holder()) == (code, None if code else uri)
    assert ("expired on" in ran.out) == bool(code)


def test_no_regression_refuses_a_worse_verdict(registry):
    champion, worse, equal = registry.add(), registry.add("warn"), registry.add()
    assert registry.promote(champion, "--no-regression").code == 0
    ran = registry.promote(worse, "--no-regression")
    assert (ran.code, registry.holder()) == (1, champion)
    assert "pass -> warn" in ran.out
    registry.bypass(worse)
    assert "as a regression" in registry.audit().out
    assert "no evidence to compare with" in registry.promote(equal, "--no-regression").err
    registry.bypass(champion)
    assert (registry.promote(equal, "--no-regression").code, registry.holder()) == (0, equal)


def test_a_refused_run_does_not_lower_the_bar(registry):
    champion, challenger = registry.add(), registry.add("fail")
    registry.promote(champion)
    write_policy(Path(), FOUR_FIFTHS | {"min": 0.3})
    for uri in (champion, challenger):
        ran = registry.promote(uri, "--no-regression")
        assert (ran.code, registry.holder()) == (1, champion)
        assert "LOOSENED" in ran.out
