"""Writes a bundle whole or not at all, and never over another."""

import os
import re
import shutil
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from secrets import token_hex

from fairgate.errors import FairgateError
from fairgate.evidence.record import Evidence

CHECKSUMS = "SHA256SUMS"


def new_folder(evidence: Evidence) -> Path:
    """A place under `evidence/` that sorts by time."""
    name = re.sub(r"\W+", "-", evidence.name).strip("-")[:50]
    return Path("evidence", f"{evidence.created:%Y%m%dT%H%M%SZ}-{name}-{token_hex(3)}")


def refuse_taken(folder: Path) -> None:
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        raise FairgateError(
            f"{folder}: this already exists, and evidence is never overwritten. Name a new folder."
        )


def write_bundle(folder: Path, files: Mapping[str, bytes]) -> None:
    refuse_taken(folder)
    sums = "".join(f"{sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
    target = folder.resolve()
    draft = target.parent / f".fairgate-{token_hex(8)}"
    try:
        draft.mkdir(parents=True)
        for name, content in {**files, CHECKSUMS: sums.encode()}.items():
            with (draft / name).open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        if target.is_dir():
            target.rmdir()
        draft.rename(target)
    except OSError as error:
        raise FairgateError(
            f"{folder}: cannot write the evidence: {error.strerror}. Choose another folder."
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
