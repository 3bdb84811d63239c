"""The digests of a policy's side files: as a bundle records them, and as they are on disk."""

from pathlib import Path
from typing import Any

from fairgate.evidence.bundle import RESULT, Files
from fairgate.evidence.disk import explaining
from fairgate.evidence.stored import Stored, parse
from fairgate.policy.files import baseline_role


class _Data(Stored):
    reading: dict[str, Any]


class _Run(Stored):
    data: _Data


def recorded_digests(bundle: Files) -> dict[str, str]:
    """By `InputFile.role`."""
    reading = parse(_Run, bundle[RESULT], RESULT).data.reading
    baselines = {baseline_role(check): each for check, each in reading.get("baselines", {}).items()}
    return {
        role: record["sha256"]
        for role, record in (reading | baselines).items()
        if isinstance(record, dict) and isinstance(record.get("sha256"), str)
    }


def digest_on_disk(path: Path, title: str) -> str:
    from fairgate.data.digests import path_digest  # Here, so that `diff` needs no NumPy.

    with explaining(path, f"read {title}", "Check the path."):
        return path_digest(path)
