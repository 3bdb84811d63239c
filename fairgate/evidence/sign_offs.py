"""Reviewers' signed statements about a bundle, kept beside it so that it never changes."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from secrets import token_hex

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from pydantic import AwareDatetime

from fairgate.errors import FairgateError
from fairgate.evidence.bundle import CHECKSUMS, NotIntactError
from fairgate.evidence.disk import explaining, sync_folder, write_synced
from fairgate.evidence.keys import PrivateKey, key_id, private_key
from fairgate.evidence.signatures import Signed, sign_statement
from fairgate.evidence.stored import Stored, parse
from fairgate.evidence.verifying import IntactBundle


class Review(Stored):
    role: str
    note: str
    signed: AwareDatetime


@dataclass(frozen=True)
class SignOff:
    review: Review
    signature: Signed
    content: bytes

    @property
    def sha256(self) -> str:
        return sha256(self.content).hexdigest()


def sign_offs_folder(bundle_folder: Path) -> Path:
    place = bundle_folder.resolve()
    return place.parent / f"{place.name}.sign-offs"


def sign_off(folder: Path, bundle: IntactBundle, key: PrivateKey, role: str, note: str) -> Path:
    """Sign that `role` has reviewed the bundle in `folder`, and return the statement's place."""
    private = private_key(key)
    if not role.strip():
        raise FairgateError("a sign-off needs a role. Give one, such as 'Head of Model Risk'.")
    if key_id(private.public_key()) == bundle.claimed_key:
        raise FairgateError(
            f"{folder}: this key signed the bundle, so it cannot also review it. Use the "
            "reviewer's own key."
        )
    review = Review(role=role.strip(), note=note, signed=datetime.now(UTC).replace(microsecond=0))
    subjects = {CHECKSUMS: bundle.sha256}
    content = sign_statement("sign-off", subjects, review.model_dump(mode="json"), private)
    return store_sign_off(folder, content)


def store_sign_off(folder: Path, content: bytes) -> Path:
    beside = sign_offs_folder(folder)
    place, draft = beside / f"{sha256(content).hexdigest()[:16]}.json", beside / f".{token_hex(8)}"
    with explaining(beside, "write the sign-off", "Check its permissions and free space."):
        beside.mkdir(exist_ok=True)
        try:
            write_synced(draft, content)
            draft.replace(place)
        finally:
            draft.unlink(missing_ok=True)
        sync_folder(beside)
    return place


def read_sign_offs(folder: Path, bundle: IntactBundle) -> list[SignOff]:
    """Oldest first. Each is about this very bundle, but who signed it is yet to be checked."""
    beside, found = sign_offs_folder(folder), []
    for path in sorted(beside.glob("[!.]*.json")):
        with explaining(path, "read the sign-off", "Check its permissions."):
            content = path.read_bytes()
        signature = Signed.read(content, f"{beside.name}/{path.name}")
        subjects, predicate = signature.statement("sign-off")
        if subjects != {CHECKSUMS: bundle.sha256}:
            raise NotIntactError(f"{signature.place} is the sign-off of another bundle.")
        review = parse(Review, json.dumps(predicate).encode(), signature.place)
        found.append(SignOff(review, signature, content))
    return sorted(found, key=lambda each: each.review.signed)


def require_reviewers(sign_offs: Sequence[SignOff], keys: Iterable[Ed25519PublicKey]) -> None:
    """Raise NotIntactError unless every one of the keys has signed off."""
    missing = [key for key in keys if not any(each.signature.is_by(key) for each in sign_offs)]
    if missing:
        raise NotIntactError(
            "\n".join(f"there is no valid sign-off by key {key_id(key)[:16]}." for key in missing)
        )
