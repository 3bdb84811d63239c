"""in-toto statements in DSSE envelopes, each with one signature. No I/O."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import Field
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import CryptoSigner, Signature, SSlibKey

from fairgate.evidence.bundle import SIGNATURE, Files, NotIntactError, digests
from fairgate.evidence.keys import key_id
from fairgate.evidence.stored import Stored, parse, refuse_newer

Kind = Literal["bundle", "sign-off"]

_PAYLOAD_TYPE = "application/vnd.in-toto+json"
_STATEMENT_TYPE = "https://in-toto.io/Statement/v1"


class _Digest(Stored):
    sha256: str


class _Subject(Stored):
    name: str
    digest: _Digest


class _Statement(Stored):
    subject: list[_Subject]
    predicate_type: str = Field(alias="predicateType")
    predicate: dict[str, Any]


@dataclass(frozen=True)
class Signed:
    """An envelope. Nothing in it is to be trusted until `is_by` says who signed it."""

    place: str
    envelope: Envelope

    @classmethod
    def read(cls, content: bytes, place: str) -> "Signed":
        try:
            envelope = Envelope.from_dict(json.loads(content))
            (signature,) = envelope.signatures.values()
            # A signature covers only the payload, so no other byte is allowed to vary.
            bare = {signature.keyid: Signature(signature.keyid, signature.signature)}
            if re.fullmatch("[0-9a-f]{64}", signature.keyid) and content == _serialise(
                Envelope(envelope.payload, _PAYLOAD_TYPE, bare)
            ):
                return cls(place, envelope)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            pass
        raise NotIntactError(f"{place} is not as fairgate writes it.")

    @property
    def claimed_key(self) -> str:
        return str(next(iter(self.envelope.signatures)))

    def is_by(self, key: Ed25519PublicKey) -> bool:
        try:
            self.envelope.verify([SSlibKey.from_crypto(key, key_id(key))], 1)
        except VerificationError:
            return False
        return True

    def statement(self, kind: Kind) -> tuple[dict[str, str], dict[str, Any]]:
        """The digests of its subjects by name, and its predicate."""
        statement = parse(_Statement, self.envelope.payload, self.place)
        version = re.fullmatch(rf"urn:fairgate:{kind}:v(\d{{1,9}})", statement.predicate_type)
        if not version:
            raise NotIntactError(f"{self.place} is not the signature of a {kind}.")
        refuse_newer(self.place, int(version[1]))
        return {each.name: each.digest.sha256 for each in statement.subject}, statement.predicate


def sign_statement(
    kind: Kind, subjects: Mapping[str, str], predicate: Mapping[str, Any], key: Ed25519PrivateKey
) -> bytes:
    statement = {
        "_type": _STATEMENT_TYPE,
        "subject": [{"name": name, "digest": {"sha256": subjects[name]}} for name in subjects],
        "predicateType": f"urn:fairgate:{kind}:v1",
        "predicate": dict(predicate),
    }
    envelope = Envelope(json.dumps(statement, allow_nan=False).encode(), _PAYLOAD_TYPE, {})
    public = key.public_key()
    envelope.sign(CryptoSigner(key, SSlibKey.from_crypto(public, key_id(public))))
    return _serialise(envelope)


def with_signature(files: Files, key: Ed25519PrivateKey, predicate: Mapping[str, Any]) -> Files:
    """The files and a signature on them all. `predicate` is any JSON that says what they are."""
    subjects = {name: digest for name, digest in digests(files).items() if name != SIGNATURE}
    return {**files, SIGNATURE: sign_statement("bundle", subjects, predicate, key)}


def _serialise(envelope: Envelope) -> bytes:
    """Part of the format: every released signature has exactly this layout."""
    return (json.dumps(envelope.to_dict(), indent=2, sort_keys=True) + "\n").encode()
