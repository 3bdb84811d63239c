"""The archive's layout, and its ledger: one line of JSON an entry, each naming the one before.

An entry exists once its line is whole, line break and all. While one is being added, an empty
file `NAME.pending` says so. Only then may the ledger end in part of a line, or `entries/NAME` be
missing from it.
"""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import AwareDatetime, ValidationError

from fairgate.errors import FairgateError
from fairgate.evidence.bundle import NotIntactError
from fairgate.evidence.disk import explaining
from fairgate.evidence.stored import Run, Stored, parse_versioned

LEDGER = "ledger.jsonl"
ENTRIES = "entries"
PENDING = ".pending"


class Listing(Stored):
    """What `list` shows and filters on, so that it need not open the bundles."""

    name: str
    created: AwareDatetime
    verdict: str
    model_sha256: str | None

    @classmethod
    def of(cls, run: Run | None) -> "Listing | None":
        if run is None:
            return None
        model = run.model.sha256 if run.model else None
        return cls(name=run.name, created=run.created, verdict=run.verdict, model_sha256=model)


class Line(Stored):
    format: Literal[1]
    number: int
    previous: str | None
    added: AwareDatetime
    bundle: str
    sign_offs: tuple[str, ...]
    run: Listing | None


class Entry(NamedTuple):
    line: Line
    sha256: str
    """Of the line, without its line break. The last entry's is the archive's head."""

    @property
    def name(self) -> str:
        """Its folder's. The digest in it exposes an edit to the last line, which no other names."""
        return f"{self.line.number:06}-{self.sha256[:12]}"

    def bundle_folder(self, archive: Path) -> Path:
        return archive / ENTRIES / self.name / "bundle"


@dataclass(frozen=True)
class Ledger:
    entries: list[Entry]
    size: int
    """The bytes that the whole lines take."""

    @property
    def head(self) -> str | None:
        return self.entries[-1].sha256 if self.entries else None


def pending(archive: Path) -> set[str]:
    return {path.stem for path in archive.glob(f"*{PENDING}")}


def read_ledger(archive: Path) -> Ledger:
    """Checks the chain, but opens no bundle. It takes no lock, so a read-only copy will do."""
    path = archive / LEDGER
    if not path.is_file():
        if (archive / ENTRIES).is_dir():
            raise NotIntactError(f"{LEDGER} was removed.")
        raise FairgateError(
            f"{archive}: this is not an archive, as it has no {LEDGER}. Check the path, or start "
            "one in a new folder with `fairgate archive add`."
        )
    with explaining(path, "read the ledger", "Check its permissions."):
        content = path.read_bytes()
        *lines, torn = content.split(b"\n")
        # An `add` that has finished since the read has also changed the size.
        if torn and not pending(archive) and path.stat().st_size == len(content):
            raise NotIntactError(f"{LEDGER} ends in part of a line.")
    return Ledger(_chain(lines), len(content) - len(torn))


def _chain(lines: list[bytes]) -> list[Entry]:
    entries, previous = [], None
    for number, text in enumerate(lines, 1):
        try:
            line = Line.model_validate_json(text)
        except ValidationError:
            # The slower way says whether it is newer or damaged.
            line = parse_versioned(Line, text, f"{LEDGER}:{number}")
        if (line.number, line.previous) != (number, previous):
            raise NotIntactError(
                f"{LEDGER}:{number} does not follow from the line before. An entry was edited, "
                "removed or moved."
            )
        previous = sha256(text).hexdigest()
        entries.append(Entry(line, previous))
    return entries
