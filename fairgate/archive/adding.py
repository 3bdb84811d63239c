"""Adds a bundle to an archive, in steps that leave it valid wherever they stop."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from filelock import FileLock, Timeout

from fairgate.archive.ledger import (
    ENTRIES,
    LEDGER,
    PENDING,
    Entry,
    Ledger,
    Line,
    Listing,
    pending,
    read_ledger,
)
from fairgate.archive.verifying import open_entry
from fairgate.errors import FairgateError
from fairgate.evidence.bundle import write_bundle
from fairgate.evidence.disk import explaining, sync_folder, write_synced
from fairgate.evidence.keys import PublicKey
from fairgate.evidence.sign_offs import SignOff, read_sign_offs, store_sign_off
from fairgate.evidence.verifying import IntactBundle, verify_bundle

_LOCK_SECONDS = 120


@dataclass(frozen=True)
class Added:
    entry: Entry
    head: str
    is_new: bool


def add_bundle(archive: Path, folder: Path, keys: Iterable[PublicKey] | None = None) -> Added:
    """Verify a bundle and copy it in with its sign-offs. Doing so twice adds nothing."""
    bundle = verify_bundle(folder, keys)
    sign_offs = read_sign_offs(folder, bundle)
    if archive.resolve().is_relative_to(folder.resolve()):
        raise FairgateError(f"{archive}: this is inside the bundle. Name the archive first.")
    with explaining(archive, "add to the archive", "Check its permissions and free space."):
        _start(archive)
        try:
            # The system drops this lock when its holder dies, so a kill leaves no stale one.
            with FileLock(archive / ".lock", _LOCK_SECONDS, fallback_to_soft=False):
                return _add(archive, bundle, sign_offs)
        except Timeout as error:
            raise FairgateError(
                f"{archive}: another `add` has held the archive for {_LOCK_SECONDS} seconds. Try "
                "again when it has ended."
            ) from error


def _start(archive: Path) -> None:
    """The ledger comes first, so a folder that holds anything but no ledger is not ours."""
    if archive.is_file():
        raise FairgateError(f"{archive}: this is a file. Name an archive, or a new folder.")
    archive.mkdir(parents=True, exist_ok=True)
    if not any(archive.iterdir()):
        write_synced(archive / LEDGER, b"", "ab")
    if not (archive / LEDGER).is_file():
        raise FairgateError(
            f"{archive}: this holds files but no {LEDGER}. Name an archive, or a new folder."
        )


def _add(archive: Path, bundle: IntactBundle, sign_offs: list[SignOff]) -> Added:
    ledger = read_ledger(archive)
    _clear_unfinished(archive, ledger)
    reviews = {each.sha256 for each in sign_offs}
    for entry in ledger.entries:
        if entry.line.bundle == bundle.sha256 and reviews <= set(entry.line.sign_offs):
            open_entry(archive, entry)
            return Added(entry, ledger.entries[-1].sha256, is_new=False)
    line = Line(
        format=1,
        number=len(ledger.entries) + 1,
        previous=ledger.head,
        added=datetime.now(UTC).replace(microsecond=0),
        bundle=bundle.sha256,
        sign_offs=tuple(sorted(reviews)),
        run=Listing.of(bundle.run),
    )
    text = line.model_dump_json(ensure_ascii=True).encode()
    entry = Entry(line, sha256(text).hexdigest())
    marker, folder = archive / f"{entry.name}{PENDING}", entry.bundle_folder(archive)
    (archive / ENTRIES).mkdir(exist_ok=True)
    marker.touch()
    sync_folder(archive)
    write_bundle(folder, bundle.files)
    for each in sign_offs:
        store_sign_off(folder, each.content)
    sync_folder(folder.parent)
    sync_folder(archive / ENTRIES)
    write_synced(archive / LEDGER, text + b"\n", "ab")
    marker.unlink()
    return Added(entry, entry.sha256, is_new=True)


def _clear_unfinished(archive: Path, ledger: Ledger) -> None:
    """Remove what an `add` that never reached the ledger left behind. It reported no success."""
    for name in pending(archive):
        folder = archive / ENTRIES / name
        if folder in (archive / ENTRIES).iterdir() and all(e.name != name for e in ledger.entries):
            shutil.rmtree(folder)
        os.truncate(archive / LEDGER, ledger.size)
        (archive / f"{name}{PENDING}").unlink()
