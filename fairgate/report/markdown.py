"""Markdown for a job's summary or a pull request's comment, worst first."""

import re
from collections.abc import Iterator, Sequence
from math import inf

from fairgate.evidence.record import Evidence
from fairgate.judge.findings import CheckResult
from fairgate.report.attempts import Attempt
from fairgate.report.concerns import concerns
from fairgate.report.phrases import drivers_of, finding_counts, governance, headline, left_out
from fairgate.terminal import printable

_MOST_CONCERNS = 10
_MOST_CHARACTERS = 60_000  # A comment on GitHub holds 65,536.
_CUT_SHORT = "\n\nThis summary is cut short. The bundles hold the rest.\n"

# A mention, a reference or a bare address is made into a link even when it is escaped.
_LINKED = re.compile(r"(?<![^\s|])([^\s|]*(?:@|://|www\.|[#!]\d)[^\s|]*)", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)")


def render_markdown(attempts: Sequence[Attempt]) -> str:
    ordered = sorted(attempts, key=_badness, reverse=True)
    blocks = [_overview(ordered)] if len(ordered) > 1 else []
    for attempt in ordered:
        if attempt.evidence is None:
            blocks.append(f"### COULD NOT RUN: {_text(attempt.policy.as_posix())}")
            blocks.append("\n".join(f"    {line}" for line in attempt.error.split("\n")))
        else:
            blocks += _section(attempt.evidence)
    page = "\n\n".join(filter(None, blocks)) + "\n"
    if len(page) > _MOST_CHARACTERS:
        return page[:_MOST_CHARACTERS].rpartition("\n")[0] + _CUT_SHORT
    return page


def _badness(attempt: Attempt) -> float:
    return inf if attempt.evidence is None else attempt.evidence.verdict.severity


def _overview(attempts: Sequence[Attempt]) -> str:
    rows = [
        ("could not run" if each.evidence is None else each.evidence.verdict, str(each.policy))
        for each in attempts
    ]
    return _table(("Verdict", "Policy"), rows)


def _section(evidence: Evidence) -> Iterator[str]:
    checks = evidence.worst_first()
    yield f"### {evidence.verdict.upper()}: {_text(evidence.name)}"
    yield f"{headline(evidence).capitalize()}."
    yield _table(("Verdict", "Check", "Metric", "Findings"), list(map(_row, checks)))
    found = [(check, each) for check in checks if not check.report_only for each in concerns(check)]
    found.sort(key=lambda pair: -pair[1].verdict.severity)
    items = []
    for check, concern in found[:_MOST_CONCERNS]:
        owner = f" (owner: {check.owner})" if check.owner else ""
        drivers = drivers_of(check, concern.finding) if concern.finding else ""
        sentences = f"{check.id}, {concern.subject}{owner}. {concern.text} {drivers}".rstrip()
        items.append(f"- **{concern.verdict.upper()}** {_text(sentences)}")
    if rest := found[_MOST_CONCERNS:]:
        items.append(f"- ... and {len(rest)} more in the report.")
    yield "\n".join(items)
    data, model = evidence.data, evidence.model
    notes = [f"{data.rows_used:,} rows of {data.file or 'a live table'} ({data.sha256[:12]})."]
    if model:
        notes.append(f"Model: {model.file or 'live'} ({model.sha256[:12]}).")
    if omitted := left_out(evidence):
        notes.append(f"Left out: {'; '.join(omitted)}.")
    yield _text(" ".join([*notes, *governance(evidence)]))


def _row(check: CheckResult) -> tuple[str, ...]:
    verdict = check.verdict + (" (report only)" if check.report_only else "")
    return verdict, check.id, check.metric, finding_counts(check)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *([_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(text: str) -> str:
    """Shows as it was written, whatever a label or a name holds."""
    parts = _LINKED.split(printable(text))
    return "".join(
        _code(part) if index % 2 else _MARKUP.sub(r"\\\g<0>", part)
        for index, part in enumerate(parts)
    )


def _code(word: str) -> str:
    fence = "`" * (word.count("`") + 1)
    return f"{fence} {word} {fence}"
