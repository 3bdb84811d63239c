import base64
import json
import os
import re
import shutil
import subprocess
from hashlib import sha256

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fairgate
from fairgate.evidence import bundle as bundles
from fairgate.evidence.bundle import NotIntactError, checksums, digests, read_bundle, write_bundle
from fairgate.evidence.keys import generate_keys, private_key, public_key
from fairgate.evidence.signatures import with_signature
from fairgate.evidence.verifying import verify_bundle, verify_files
from tests.books import ROOT, approvals, gate, write_gate

FILES = ["SHA256SUMS", "policy.yaml", "report.html", "result.json", "signature.json"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A failing bundle and a passing one, both signed by `gate.key`."""
    folder = tmp_path_factory.mktemp("made")
    for name in ("gate.key", "other.key"):
        generate_keys(folder / name)
    gate(approvals()).save(folder / "bundle", sign=folder / "gate.key")
    lax = {"metric": "disparate_impact_ratio", "min": 0.3}
    gate(approvals(), lax).save(folder / "passing", sign=folder / "gate.key")
    return folder


@pytest.fixture
def bundle(made, tmp_path):
    shutil.copytree(made, tmp_path, dirs_exist_ok=True)
    return tmp_path / "bundle"


def resum(folder):
    (folder / "SHA256SUMS").write_bytes(checksums(digests(read_bundle(folder))))


def exchange(path):
    other = path.with_name("report.html" if path.name != "report.html" else "policy.yaml")
    first, second = path.read_bytes(), other.read_bytes()
    path.write_bytes(second)
    other.write_bytes(first)


DAMAGE = {
    "change": lambda path: path.write_bytes(path.read_bytes() + b"\n"),
    "empty": lambda path: path.write_bytes(b""),
    "remove": lambda path: path.unlink(),
    "add": lambda path: shutil.copy(path, f"{path}.old"),
    "rename": lambda path: path.rename(f"{path}.old"),
    "exchange": exchange,
    "take from another": lambda path: shutil.copy(path.parents[1] / "passing" / path.name, path),
}


def test_check_signs_and_verify_names_the_key(command, tmp_path):
    identity = command("keygen", "gate.key").out.split()[-1]
    assert command("check", write_gate(tmp_path), "--sign", "gate.key", "--out", "b").code == 1
    ran = command("verify", "b", "--key", "gate.key.pub")
    assert ran.code == 0
    assert f"signed by key {identity[:16]}" in ran.out
    assert "Verdict   fail" in ran.out


def test_the_statement_binds_the_files_and_the_inputs(bundle):
    envelope, result = (json.loads((bundle / name).read_text()) for name in FILES[:2:-1])
    statement = json.loads(base64.b64decode(envelope["payload"]))
    assert statement["subject"] == [
        {"name": name, "digest": {"sha256": sha256((bundle / name).read_bytes()).hexdigest()}}
        for name in FILES[1:4]
    ]
    assert statement["predicate"]["data"]["sha256"] == result["data"]["sha256"]
    assert statement["predicate"]["verdict"] == "fail"


@pytest.mark.parametrize(
    ("name", "damage", "resummed"),
    [
        (name, damage, resummed)
        for name in FILES
        for damage in DAMAGE
        for resummed in (False, True)
        # Recomputing the checksums mends damage to them alone.
        if not (resummed and name == "SHA256SUMS" and damage not in ("add", "rename", "exchange"))
    ],
)
def test_any_damage_fails(bundle, command, name, damage, resummed):
    DAMAGE[damage](bundle / name)
    if resummed:
        resum(bundle)
    ran = command("verify", bundle, "--key", "gate.key.pub")
    assert (ran.code, ran.out.split()[0]) == (1, "NOT")


@settings(max_examples=150)
@given(place=st.integers(0, 10**6), bit=st.integers(0, 7))
def test_no_bit_of_the_signature_file_is_free(made, place, bit):
    files = read_bundle(made / "bundle")
    content = bytearray(files["signature.json"])
    # The payload is most of the file, so aim at the fields after it just as often.
    content[-(place % (300 if bit % 2 else len(content))) - 1] ^= 1 << bit
    files["signature.json"] = bytes(content)
    files["SHA256SUMS"] = checksums(digests(files))
    with pytest.raises(NotIntactError):
        verify_files(files, [public_key(made / "gate.key.pub")])


@pytest.mark.parametrize("name", [".hidden", "folder/file"])
def test_a_file_out_of_sight_is_found(bundle, command, name):
    (bundle / name).parent.mkdir(exist_ok=True)
    (bundle / name).touch()
    ran = command("verify", bundle)
    assert ran.code == 1
    assert name in ran.out


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_link_is_not_a_file_of_the_bundle(bundle, command):
    (bundle / "report.html").symlink_to((bundle / "report.html").rename("outside.html").resolve())
    assert command("verify", bundle).code == 1


def test_only_a_key_that_signed_will_do(bundle, command):
    assert command("verify", bundle, "--key", "other.key.pub").code == 1
    assert command("verify", bundle, "--key", "other.key.pub", "--key", "gate.key.pub").code == 0
    with pytest.raises(NotIntactError):
        verify_bundle(bundle, keys=[])


def test_without_a_key_the_origin_is_said_to_be_unchecked(bundle, command):
    gate(approvals()).save("unsigned")
    for folder in (bundle, "unsigned"):
        ran = command("verify", folder)
        assert (ran.code, "Origin    not checked" in ran.out) == (0, True)
    assert command("verify", "unsigned", "--key", "gate.key.pub").code == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["verify", "bundle", "--key", ""], "cannot read the key"),
        (["verify", "bundle", "--key", "gate.key"], "not a public Ed25519 key"),
        (["verify", "nowhere"], "cannot read the bundle"),
        (["verify", "."], "not a bundle"),
        (["check", "policy.yaml", "--sign", ""], "cannot read the key"),
        (["check", "policy.yaml", "--sign", "gate.key.pub"], "not a private Ed25519 key"),
        (["keygen", "gate.key"], "never overwritten"),
        (["sign-off", "bundle", "--key", "gate.key", "--role", "Audit"], "cannot also review"),
        (["sign-off", "bundle", "--key", "other.key", "--role", " "], "needs a role"),
    ],
)
def test_bad_input_is_refused(bundle, command, arguments, message):
    ran = command(*arguments)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


def test_a_key_given_as_text_is_not_printed(bundle, command, tmp_path):
    text = (tmp_path / "gate.key").read_text()
    ran = command("check", "policy.yaml", f"--sign={text}")
    assert (ran.code, text.splitlines()[1] in ran.err) == (2, False)


def test_keygen_writes_both_files_or_neither(command, tmp_path):
    (tmp_path / "a.pub").touch()
    assert (command("keygen", "a").code, (tmp_path / "a").exists()) == (2, False)
    command("keygen", "b")
    assert os.name == "nt" or (tmp_path / "b").stat().st_mode & 0o077 == 0


def test_a_passphrase_protects_the_key(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRGATE_KEY_PASSPHRASE", "right")
    public = generate_keys(tmp_path / "key")
    assert private_key(tmp_path / "key").public_key() == public
    for wrong in ("wrong", ""):
        monkeypatch.setenv("FAIRGATE_KEY_PASSPHRASE", wrong)
        with pytest.raises(fairgate.FairgateError, match="is encrypted"):
            private_key(tmp_path / "key")


def test_any_files_can_be_signed(made, tmp_path):
    files = {"search.json": b"{}", "models/first.txt": b"tree"}
    write_bundle(tmp_path / "b", with_signature(files, private_key(made / "gate.key"), {}))
    intact = verify_bundle(tmp_path / "b", [made / "gate.key.pub"])
    assert (intact.run, intact.files["models/first.txt"]) == (None, b"tree")
    with pytest.raises(fairgate.FairgateError, match="cannot name a file"):
        write_bundle(tmp_path / "c", {"../outside": b""})


def test_a_bundle_past_the_limit_is_refused(bundle, command, monkeypatch):
    monkeypatch.setattr(bundles, "MAX_BYTES", 100)
    assert "at most 1 GiB" in command("verify", bundle).err


@pytest.mark.parametrize(("edit", "code"), [({"later": 1, "checks": 0}, 0), ({"format": 2}, 2)])
def test_later_fields_are_ignored_and_a_later_format_is_refused(bundle, command, edit, code):
    files = read_bundle(bundle)
    files["result.json"] = json.dumps(json.loads(files["result.json"]) | edit).encode()
    write_bundle(bundle.with_name("later"), with_signature(files, private_key("gate.key"), {}))
    ran = command("verify", "later", "--key", "gate.key.pub")
    assert (ran.code, "Upgrade fairgate" in ran.err) == (code, bool(code))


def test_a_sign_off_is_beside_the_bundle_and_can_be_required(bundle, command):
    before = read_bundle(bundle)
    assert command("verify", bundle, "--reviewer", "other.key.pub").code == 1
    assert command("sign-off", bundle, "--key", "other.key", "--role", "Audit").code == 0
    assert read_bundle(bundle) == before
    assert "Sign-off  not checked" in command("verify", bundle).out
    ran = command("verify", bundle, "--reviewer", "other.key.pub")
    assert re.search("Sign-off  signed by key .*, as Audit", ran.out)
    both = ["--reviewer", "other.key.pub", "--reviewer", "gate.key.pub"]
    assert command("verify", bundle, *both).code == 1


def test_a_sign_off_holds_for_one_bundle_and_one_wording(bundle, command, tmp_path):
    command("sign-off", bundle, "--key", "other.key", "--role", "Audit")
    shutil.copytree("bundle.sign-offs", "passing.sign-offs")
    assert "of another bundle" in command("verify", "passing").out
    (path,) = (tmp_path / "bundle.sign-offs").iterdir()
    payload = json.loads(path.read_bytes())["payload"].encode()
    edited = base64.b64encode(base64.b64decode(payload).replace(b"Audit", b"Board"))
    path.write_bytes(path.read_bytes().replace(payload, edited))
    assert command("verify", bundle, "--reviewer", "other.key.pub").code == 1


def test_a_damaged_bundle_cannot_be_signed_off(bundle, command, tmp_path):
    DAMAGE["change"](bundle / "result.json")
    assert command("sign-off", bundle, "--key", "other.key", "--role", "Audit").code == 1
    assert not (tmp_path / "bundle.sign-offs").exists()


@pytest.mark.skipif(not (shutil.which("openssl") and shutil.which("jq")), reason="needs both")
@pytest.mark.parametrize("fault", [None, "change", "add", "remove", "key"])
def test_the_openssl_recipe_verifies_without_fairgate(bundle, tmp_path, fault):
    page = (ROOT / "docs" / "evidence.md").read_text()
    (recipe,) = (each for each in re.findall(r"```sh\n(.*?)```", page, re.S) if "pkeyutl" in each)
    if fault == "key":
        shutil.copy(tmp_path / "other.key.pub", tmp_path / "gate.key.pub")
    elif fault:
        DAMAGE[fault](bundle / "report.html")
        resum(bundle)
    ran = subprocess.run(["sh", "-c", recipe], cwd=tmp_path, capture_output=True, check=False)
    assert "fairgate " not in recipe
    assert (ran.returncode == 0) == (fault is None), ran.stderr
