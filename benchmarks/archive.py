"""Times `archive add` and `archive list` on a large archive against one of 10 bundles.

Usage: python benchmarks/archive.py [BUNDLES]
"""

import json
import sys
from datetime import timedelta
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import FAIRGATE, ROUNDS, compare

import fairgate
from fairgate.archive.ledger import LEDGER, Entry, Line, Listing
from fairgate.evidence.bundle import CHECKSUMS, RESULT, checksums, digests, read_bundle
from fairgate.evidence.stored import Run

POLICY = Path(__file__).parent.parent / "examples" / "credit" / "policy.yaml"
MODELS = 10

# Each call adds a bundle that the archive has not seen.
ADD_NEXT = """
import pathlib, sys
from fairgate.cli import main
archive = pathlib.Path(sys.argv[1])
with open(f"{archive}.calls", "ab") as calls:
    number = calls.tell()
    calls.write(b".")
sys.exit(main(["archive", "add", str(archive), f"new-{number}"]) and 2)
"""


def write_archive(archive: Path, template: dict[str, bytes], size: int) -> None:
    """What `size` adds would leave, without waiting for the disk after each file."""
    result, run = json.loads(template[RESULT]), Run.model_validate_json(template[RESULT])
    lines, previous = [], None
    for number in range(1, size + 1):
        name, created = f"model-{number % MODELS}", run.created + timedelta(hours=number)
        content = json.dumps(result | {"name": name, "created": created.isoformat()}).encode()
        files = template | {RESULT: content}
        files[CHECKSUMS] = checksums(digests(files))
        line = Line(
            format=1,
            number=number,
            previous=previous,
            added=created,
            bundle=sha256(files[CHECKSUMS]).hexdigest(),
            sign_offs=(),
            run=Listing.of(Run.model_validate_json(content)),
        )
        lines.append(line.model_dump_json().encode())
        previous = sha256(lines[-1]).hexdigest()
        folder = Entry(line, previous).bundle_folder(archive)
        folder.mkdir(parents=True)
        for file, text in files.items():
            (folder / file).write_bytes(text)
    (archive / LEDGER).write_bytes(b"\n".join(lines) + b"\n")


def main(largest: int) -> None:
    result, sizes = fairgate.check(POLICY), (10, largest)
    with TemporaryDirectory() as name:
        folder = Path(name)
        for number in range(ROUNDS):
            result.model_copy(update={"name": f"new-{number}"}).save(folder / f"new-{number}")
        for size in sizes:
            write_archive(folder / str(size), read_bundle(folder / "new-0"), size)
        actions = {
            "list": [FAIRGATE, "archive", "list"],
            "list --model": [FAIRGATE, "archive", "list", "--model", "model-1"],
            "list --page": [FAIRGATE, "archive", "list", "--page", "trends.html"],
            "add": [sys.executable, "-c", ADD_NEXT],
        }
        for action, command in actions.items():
            compare(
                {f"{action}, {size:,} bundles": [*command, str(size)] for size in sizes}, folder
            )
        verify = [FAIRGATE, "archive", "verify"]
        compare({f"verify, {size:,} bundles": [*verify, str(size)] for size in sizes}, folder, 1)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
