"""Ed25519 keys, in the PEM files that OpenSSL reads and writes."""

import os
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat

from fairgate.errors import FairgateError
from fairgate.evidence.disk import explaining, write_synced

PASSPHRASE = "FAIRGATE_KEY_PASSPHRASE"
_MAX_BYTES = 2**16

PrivateKey = str | os.PathLike[str] | Ed25519PrivateKey
PublicKey = str | os.PathLike[str] | Ed25519PublicKey


def key_id(key: Ed25519PublicKey) -> str:
    """The same as `openssl pkey -pubin -outform DER | sha256sum` gives."""
    return sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).hexdigest()


def generate_keys(path: Path) -> Ed25519PublicKey:
    """Write `path` and `path.pub`, or neither. The first is encrypted if a passphrase is set."""
    key, passphrase = Ed25519PrivateKey.generate(), _passphrase()
    encryption = (
        serialization.BestAvailableEncryption(passphrase)
        if passphrase
        else serialization.NoEncryption()
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, encryption)
    public = key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    files = [(path, private, 0o600), (Path(f"{path}.pub"), public, 0o644)]
    with explaining(path, "write the key", "Choose another path."), ExitStack() as undo:
        for place, content, permissions in files:
            try:
                place.touch(permissions, exist_ok=False)
            except FileExistsError as error:
                raise FairgateError(
                    f"{place}: this already exists, and a key is never overwritten. Name a new "
                    "file."
                ) from error
            undo.callback(place.unlink)
            write_synced(place, content, "wb")
        undo.pop_all()
    return key.public_key()


def private_key(source: PrivateKey) -> Ed25519PrivateKey:
    if isinstance(source, Ed25519PrivateKey):
        return source
    pem = _read(Path(source))
    encrypted = b"ENCRYPTED PRIVATE KEY" in pem
    try:
        key = serialization.load_pem_private_key(pem, _passphrase() if encrypted else None)
    except (ValueError, TypeError, UnsupportedAlgorithm) as error:
        if encrypted:
            raise FairgateError(
                f"{source}: the key is encrypted. Set {PASSPHRASE} to its passphrase."
            ) from error
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise FairgateError(
            f"{source}: this is not a private Ed25519 key in PEM. Name the file without `.pub` "
            "that `fairgate keygen` wrote."
        )
    return key


def public_key(source: PublicKey) -> Ed25519PublicKey:
    if isinstance(source, Ed25519PublicKey):
        return source
    try:
        key = serialization.load_pem_public_key(_read(Path(source)))
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise FairgateError(
            f"{source}: this is not a public Ed25519 key in PEM. Name the `.pub` file that "
            "`fairgate keygen` wrote."
        )
    return key


def _read(path: Path) -> bytes:
    # Every other message begins with the path, which would put the secret in a log.
    if "PRIVATE KEY" in str(path):
        raise FairgateError("a key's text was given in place of its path. Name a file.")
    with explaining(path, "read the key", "Check the path."), path.open("rb") as file:
        return file.read(_MAX_BYTES)


def _passphrase() -> bytes | None:
    return os.fsencode(os.environ.get(PASSPHRASE, "")) or None
