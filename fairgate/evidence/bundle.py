"""A bundle on disk: written whole or not at all, never over another, and read back in one go."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING

from fairgate.errors import FairgateError
from fairgate.evidence.disk import explaining, sync_folder, write_synced

if TYPE_CHECKING:
    from fairgate.evidence.record import Evidence

CHECKSUMS = "SHA256SUMS"
SIGNATURE = "signature.json"
RESULT = "result.json"
POLICY = "policy.yaml"
REPORT = "report.html"
MAX_BYTES = 2**30

Files = Mapping[str, bytes]
"""Contents by name, with `/` between folders."""

# Names that mean the same on every system, and that `sha256sum` prints as they are.
_PORTABLE_NAME = re.compile(r"\w[\w.+=-]*(/\w[\w.+=-]*)*", re.ASCII)


class NotIntactError(FairgateError):
    """Evidence is not what was written, or not from whom it must be. One fault a line."""


def new_folder(evidence: Evidence) -> Path:
    """A place under `evidence/` that sorts by time."""
    name = re.sub(r"\W+", "-", evidence.name).strip("-")[:50]
    return Path("evidence", f"{evidence.created:%Y%m%dT%H%M%SZ}-{name}-{token_hex(3)}")


def refuse_taken(folder: Path) -> None:
    refuse_inside_bundle(folder)
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        raise FairgateError(
            f"{folder}: this already exists, and evidence is never overwritten. Name a new folder."
        )


def refuse_inside_bundle(path: Path) -> None:
    """One more file, or one changed, and the bundle would no longer verify."""
    for folder in path.resolve().parents:
        if all((folder / name).is_file() for name in (CHECKSUMS, POLICY, REPORT)):
            raise FairgateError(
                f"{path}: this is inside a bundle, and evidence is never changed. Write elsewhere."
            )


def digests(files: Files) -> dict[str, str]:
    """Of every file but the checksums, in order of name."""
    return {name: sha256(files[name]).hexdigest() for name in sorted(files) if name != CHECKSUMS}


def checksums(by_name: Mapping[str, str]) -> bytes:
    return "".join(f"{digest}  {name}\n" for name, digest in by_name.items()).encode()


def write_bundle(folder: Path, files: Files) -> None:
    """Write the files and their checksums. To sign them, see `signatures.with_signature`."""
    refuse_taken(folder)
    for name in files:
        if not _PORTABLE_NAME.fullmatch(name):
            raise FairgateError(
                f"{folder}: {name!r} cannot name a file of a bundle. Use letters, digits, `_`, "
                "`.` and `-`, with `/` between folders."
            )
    _refuse_large(folder, sum(map(len, files.values())))
    target = folder.resolve()
    draft = target.parent / f".fairgate-{token_hex(8)}"
    try:
        with explaining(folder, "write the evidence", "Choose another folder."):
            for name, content in {**files, CHECKSUMS: checksums(digests(files))}.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                write_synced(draft / name, content)
            for each in {draft, *((draft / name).parent for name in files)}:
                sync_folder(each)
            if target.is_dir():
                target.rmdir()
            draft.rename(target)
            sync_folder(target.parent)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def read_bundle(folder: Path) -> dict[str, bytes]:
    """Every file, unverified. Reading once means that what is verified is what is then used."""
    with explaining(folder, "read the bundle", "Name the folder that `fairgate check` wrote."):
        if not {CHECKSUMS, SIGNATURE, RESULT} & {path.name for path in folder.iterdir()}:
            raise FairgateError(
                f"{folder}: this is not a bundle, as it has no {CHECKSUMS}. Name the folder that "
                "holds that file."
            )
        paths = dict(_files_under(folder, ""))
        _refuse_large(folder, sum(path.stat().st_size for path in paths.values()))
        return {name: path.read_bytes() for name, path in paths.items()}


def _files_under(folder: Path, prefix: str) -> Iterator[tuple[str, Path]]:
    for path in folder.iterdir():
        name = prefix + path.name
        if not _PORTABLE_NAME.fullmatch(name):
            raise NotIntactError(f"{name!r} was added.")
        if path.is_symlink() or not (path.is_file() or path.is_dir()):
            raise NotIntactError(f"{name} is a link or a device, and a bundle holds only files.")
        if path.is_dir():
            yield from _files_under(path, f"{name}/")
        else:
            yield name, path


def _refuse_large(folder: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise FairgateError(
            f"{folder}: a bundle holds at most 1 GiB, not {size:,} bytes. Keep large files apart."
        )
