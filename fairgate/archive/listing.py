"""Finds entries from the ledger alone."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from fairgate.archive.ledger import Entry, Listing
from fairgate.terminal import printable

_FEWEST_DIGITS = 8


@dataclass(frozen=True)
class Filter:
    model: str | None = None
    """A policy's name, or the start of a model's digest."""
    verdicts: Collection[str] | None = None
    since: date | None = None
    until: date | None = None

    def apply(self, entries: Sequence[Entry]) -> list[Entry]:
        if self == Filter():
            return list(entries)
        return [entry for entry in entries if entry.line.run and self._admits(entry.line.run)]

    def _admits(self, run: Listing) -> bool:
        return (
            (self.model is None or _is_model(run, self.model))
            and (self.verdicts is None or run.verdict in self.verdicts)
            and (self.since or date.min) <= run.created.date() <= (self.until or date.max)
        )


def _is_model(run: Listing, model: str) -> bool:
    is_digest = len(model) >= _FEWEST_DIGITS and (run.model_sha256 or "").startswith(model)
    return is_digest or run.name == model


def table(entries: Sequence[Entry]) -> Iterator[str]:
    row = "{:19}  {:16}  {:12}  {:12}  {:9}  {}".format
    yield row("entry", "run (UTC)", "verdict", "model", "sign-offs", "name")
    for entry in entries:
        run, reviews = entry.line.run, str(len(entry.line.sign_offs))
        if run:
            created, model = run.created.isoformat(" ")[:16], (run.model_sha256 or "-")[:12]
            text = row(entry.name, created, run.verdict, model, reviews, run.name)
        else:
            text = row(entry.name, "-", "-", "-", reviews, "(not a run of the gate)")
        yield text if text.isprintable() else printable(text)
