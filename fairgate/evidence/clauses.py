"""What `result.json` says of clauses and attestations."""

import datetime as dt
from typing import Literal, get_args

from pydantic import Field

from fairgate.judge.findings import Record
from fairgate.policy.clauses import DocumentState

ClauseStatus = Literal["breached", "waived", "supported", "attested", "open"]


class ClauseRecord(Record):
    id: str
    citation: str
    status: ClauseStatus = Field(description="Of the evidence. It is no finding of law.")
    checks: list[str] = Field(description="Those that map to it.")
    lacks: list[str] = Field(description="What else it would take to answer it.")
    asks: str = Field(description="A paraphrase.")
    scope: str | None = Field(description="Null if it is the framework's.")
    link: str | None
    caution: str | None


def count_clauses(clauses: list[ClauseRecord]) -> dict[str, int]:
    """By status, of those that occur."""
    statuses = [clause.status for clause in clauses]
    return {each: statuses.count(each) for each in get_args(ClauseStatus) if each in statuses}


class FrameworkRecord(Record):
    id: str
    title: str
    version: str
    date: dt.date
    scope: str
    clauses: list[ClauseRecord]

    @property
    def counts(self) -> dict[str, int]:
        return count_clauses(self.clauses)

    def worst_first(self) -> list[ClauseRecord]:
        return sorted(self.clauses, key=lambda each: get_args(ClauseStatus).index(each.status))


class AttestationRecord(Record):
    clause: str
    document: str = Field(description="Its name, without the folder.")
    by: str
    date: dt.date
    sha256: str
    state: DocumentState = Field(description="It counts only if this run saw the document.")
