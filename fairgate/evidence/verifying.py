"""Decides whether a bundle is intact, and whose it is. `verify_files` does no I/O.

It returns only if all of these hold:

1. `SHA256SUMS` is, byte for byte, the checksums of every other file.
2. Given keys, there is a signature, and one of them made it.
3. A signature names exactly the other files, with their digests.
4. A `result.json` is in a format that this release reads, and `policy.yaml` is the one it records.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from os import PathLike
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from fairgate.errors import FairgateError
from fairgate.evidence.bundle import (
    CHECKSUMS,
    POLICY,
    RESULT,
    SIGNATURE,
    Files,
    NotIntactError,
    checksums,
    digests,
    read_bundle,
)
from fairgate.evidence.keys import PublicKey, key_id, public_key
from fairgate.evidence.signatures import Signed
from fairgate.evidence.stored import Run, RunWithChecks, parse, parse_versioned


@dataclass(frozen=True)
class IntactBundle:
    """Intact is not passed: the gate's verdict is in `run`."""

    files: Files
    sha256: str
    """Of `SHA256SUMS`, and so of the whole bundle."""
    run: Run | None
    """None for a bundle with no `result.json`."""
    claimed_key: str | None
    """The id of the key that the signature names, or None if there is no signature."""
    origin_checked: bool

    def result(self) -> RunWithChecks:
        if self.run is None:
            raise FairgateError(
                f"bundle {self.sha256[:12]} has no {RESULT}. Name one that `fairgate check` wrote."
            )
        return parse(RunWithChecks, self.files[RESULT], RESULT)


def verify_bundle(
    folder: str | PathLike[str], keys: Iterable[PublicKey] | None = None
) -> IntactBundle:
    """Read a bundle and verify it. With `keys`, one of them must have signed it.

    Raises:
        NotIntactError: It was changed, or none of the keys signed it.
        FairgateError: It, or a key, cannot be read, or its format is newer than this release.
    """
    trusted = public_keys(keys)
    return verify_files(read_bundle(Path(folder)), trusted)


def public_keys(keys: Iterable[PublicKey] | None) -> list[Ed25519PublicKey] | None:
    if isinstance(keys, str | PathLike):
        keys = [keys]
    return None if keys is None else [public_key(key) for key in keys]


def verify_files(files: Files, keys: Sequence[Ed25519PublicKey] | None) -> IntactBundle:
    """Only None leaves the origin unchecked. An empty list of keys trusts no one."""
    found = digests(files)
    _check_checksums(files, found)
    signed = Signed.read(files[SIGNATURE], SIGNATURE) if SIGNATURE in files else None
    if keys is not None:
        _check_origin(signed, keys)
    if signed:
        subjects, _ = signed.statement("bundle")
        del found[SIGNATURE]
        if faults := list(_differences(subjects, found, "after signing")):
            raise NotIntactError("\n".join(faults))
    run = parse_versioned(Run, files[RESULT], RESULT) if RESULT in files else None
    if run and run.policy.resolved_sha256 != found.get(POLICY):
        raise NotIntactError(f"{POLICY} is not the policy that {RESULT} records.")
    return IntactBundle(
        files=files,
        sha256=sha256(files[CHECKSUMS]).hexdigest(),
        run=run,
        claimed_key=signed.claimed_key if signed else None,
        origin_checked=keys is not None,
    )


def _check_checksums(files: Files, found: Mapping[str, str]) -> None:
    if CHECKSUMS not in files:
        raise NotIntactError(f"{CHECKSUMS} was removed.")
    if not found:
        raise NotIntactError(f"every file but {CHECKSUMS} was removed.")
    if files[CHECKSUMS] != checksums(found):
        lines = files[CHECKSUMS].decode(errors="replace").splitlines()
        listed = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
        faults = "\n".join(_differences(listed, found, f"after {CHECKSUMS} was written"))
        raise NotIntactError(faults or f"{CHECKSUMS} was changed.")


def _check_origin(signed: Signed | None, keys: Sequence[Ed25519PublicKey]) -> None:
    if signed is None:
        raise NotIntactError(f"there is no {SIGNATURE}, so nothing shows who wrote the bundle.")
    if not any(map(signed.is_by, keys)):
        given = [key_id(key) for key in keys]
        if signed.claimed_key in given:
            raise NotIntactError(f"{SIGNATURE} was changed: its signature does not hold.")
        expected = " or ".join(each[:16] for each in given) or "any trusted key"
        raise NotIntactError(f"{SIGNATURE} names key {signed.claimed_key[:16]}, not {expected}.")


def _differences(listed: Mapping[str, str], found: Mapping[str, str], when: str) -> Iterator[str]:
    for name in sorted({*listed, *found}):
        if listed.get(name) != found.get(name):
            fate = "removed" if name not in found else "changed" if name in listed else "added"
            yield f"{name} was {fate} {when}."
