"""Checks that an archive's ledger and its bundles agree."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from fairgate.archive.ledger import ENTRIES, LEDGER, Entry, Ledger, Listing, pending, read_ledger
from fairgate.errors import FairgateError
from fairgate.evidence.bundle import CHECKSUMS, NotIntactError, read_bundle
from fairgate.evidence.keys import PublicKey
from fairgate.evidence.sign_offs import read_sign_offs
from fairgate.evidence.verifying import IntactBundle, public_keys, verify_files


def verify_archive(
    archive: Path, head: str | None = None, keys: Iterable[PublicKey] | None = None
) -> Ledger:
    """Raise NotIntactError with every fault found.

    Args:
        archive: Its folder.
        head: One that `add` once printed. The ledger must reach it, and may have grown since.
        keys: If given, one of them must have signed each bundle.
    """
    if head is not None and not re.fullmatch("[0-9a-f]{64}", head):
        raise FairgateError(f"{head!r} is not a head. Give all 64 digits that `add` printed.")
    trusted = public_keys(keys)
    # In this order, an entry being added is either not yet seen, pending or in the ledger.
    folders = sorted((archive / ENTRIES).glob("[!.]*"))
    unfinished = pending(archive)
    ledger = read_ledger(archive)
    known = unfinished | {entry.name for entry in ledger.entries}
    faults = [
        f"{ENTRIES}/{folder.name} is not in the ledger. Its line was edited or removed."
        for folder in folders
        if folder.name not in known and folder.exists()
    ]
    if head is not None and all(entry.sha256 != head for entry in ledger.entries):
        faults.append(f"{LEDGER} does not reach head {head[:16]}. It was cut short or rewritten.")
    for entry in ledger.entries:
        try:
            open_entry(archive, entry, trusted)
        except NotIntactError as error:
            faults.append(str(error))
    if faults:
        raise NotIntactError("\n".join(faults))
    return ledger


def open_entry(
    archive: Path, entry: Entry, keys: Sequence[Ed25519PublicKey] | None = None
) -> IntactBundle:
    """The entry's bundle, if it is intact and the one that the ledger describes."""
    folder, line = entry.bundle_folder(archive), entry.line
    try:
        if not (folder / CHECKSUMS).is_file():
            raise NotIntactError(f"the bundle, or its {CHECKSUMS}, is missing.")
        bundle = verify_files(read_bundle(folder), keys)
        if (bundle.sha256, Listing.of(bundle.run)) != (line.bundle, line.run):
            raise NotIntactError("this is not the bundle that the ledger describes.")
        if not {each.sha256 for each in read_sign_offs(folder, bundle)} >= set(line.sign_offs):
            raise NotIntactError("a sign-off was changed or removed.")
    except NotIntactError as error:
        faults = (f"{ENTRIES}/{entry.name}: {fault}" for fault in str(error).split("\n"))
        raise NotIntactError("\n".join(faults)) from error
    return bundle
