"""Finds the clauses that a policy names, and the documents that it attests."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from hashlib import file_digest
from pathlib import Path
from typing import Literal

from fairgate.policy.catalogues import Catalogues, built_in_frameworks, split_clause
from fairgate.policy.document import KeyPath, Problem
from fairgate.policy.governance import Attestation
from fairgate.policy.schema import Policy

DocumentState = Literal["seen", "missing", "changed"]


@dataclass(frozen=True)
class Attested:
    spec: Attestation
    sha256: str
    state: DocumentState
    """A digest alone is only a claim. It counts when this run has seen a document that has it."""


def clause_problems(policy: Policy) -> Iterator[Problem]:
    catalogues = Catalogues(policy.catalogues)
    for name in policy.catalogues:
        if name in built_in_frameworks() or "/" in name:
            message = f"a catalogue cannot be named {name!r}: that is built in, or has a slash."
            yield Problem(("catalogues", name), f"{message} Rename it.")
    for index, name in enumerate(policy.frameworks or ()):
        if mistake := catalogues.mistake_in_framework(name):
            yield Problem(("frameworks", index), mistake, (("catalogues", name),))
    for path, name in named_clauses(policy):
        if mistake := catalogues.mistake_in_clause(name):
            yield Problem(path, mistake, (("catalogues", split_clause(name)[0]),))


def named_clauses(policy: Policy) -> Iterator[tuple[KeyPath, str]]:
    for check, spec in policy.checks.items():
        for index, name in enumerate(spec.maps_to or ()):
            yield ("checks", check, "maps_to", index), name
    for index, attestation in enumerate(policy.attestations):
        yield ("attestations", index, "clause"), attestation.clause


def read_attestations(
    policy: Policy, folder: Path, as_of: date
) -> tuple[list[Attested], list[Problem]]:
    attested, problems = [], []
    for index, spec in enumerate(policy.attestations):
        here = ("attestations", index)
        if spec.date > as_of:
            message = f"the attestation is dated {spec.date}, after {as_of}. Correct the date."
            problems.append(Problem((*here, "date"), message))
        found = _digest(folder / spec.document)
        if digest := spec.sha256 or found:
            state: DocumentState = "seen" if found == digest else "changed" if found else "missing"
            attested.append(Attested(spec, digest, state))
        else:
            message = f"{spec.document} is missing, empty or unreadable. Name the document's file."
            problems.append(Problem((*here, "document"), message))
    return attested, problems


def _digest(path: Path) -> str | None:
    try:
        if not path.is_file() or not path.stat().st_size:
            return None
        with path.open("rb") as file:
            return file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
