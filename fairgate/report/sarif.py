"""SARIF 2.1.0: a rule for each metric, and a result for each finding that is no pass."""

import json
import re
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any

from fairgate.judge.findings import CheckResult
from fairgate.report.attempts import Attempt
from fairgate.report.concerns import Concern, concerns
from fairgate.report.locations import Location, Locator
from fairgate.terminal import printable
from fairgate.version import __version__

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_COULD_NOT_RUN = "could-not-run"
_LONGEST_DESCRIPTION = 1024

Json = dict[str, Any]


def render_sarif(attempts: Sequence[Attempt]) -> str:
    rules = {
        check.metric: _rule(check.metric, check.summary, "See the bundle's report.html.")
        for attempt in attempts
        if attempt.evidence is not None
        for check in attempt.evidence.checks
    }
    all_ran = all(attempt.evidence is not None for attempt in attempts)
    if not all_ran:
        summary = "The gate could not run, so there is no verdict."
        rules[_COULD_NOT_RUN] = _rule(_COULD_NOT_RUN, summary, "Correct what the message names.")
    driver = {"name": "fairgate", "version": __version__, "rules": list(rules.values())}
    # GitHub refuses several runs of one tool in a file.
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": all_ran}],
        "columnKind": "unicodeCodePoints",
        "results": [result for attempt in attempts for result in _results(attempt)],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(name: str, summary: str, advice: str) -> Json:
    description = {"text": (summary or name)[:_LONGEST_DESCRIPTION]}
    return {
        "id": name,
        "shortDescription": description,
        "fullDescription": description,
        "help": {"text": f"{summary} {advice}"},
    }


def _results(attempt: Attempt) -> Iterator[Json]:
    locator = Locator(attempt.policy)
    policy = locator.of_error("").uri
    if attempt.evidence is None:
        location = locator.of_error(attempt.error)
        yield _result(_COULD_NOT_RUN, "error", attempt.error, location, [policy])
        return
    for check in attempt.evidence.worst_first():
        location = locator.of_check(check.id)
        for concern in concerns(check):
            title = f"{concern.verdict.upper()} {attempt.evidence.name}, {check.id}"
            text = printable(f"{title}, {concern.subject}. {concern.text}")
            identity = [policy, check.id, concern.subject]
            yield _result(check.metric, _level(check, concern), text, location, identity)


def _level(check: CheckResult, concern: Concern) -> str:
    return "note" if check.report_only else "error" if concern.verdict.blocks else "warning"


def _result(rule: str, level: str, text: str, location: Location, identity: list[str]) -> Json:
    """The fingerprint leaves out figures and lines, so an alert stays one alert as they move."""
    region = {
        "startLine": location.line,
        "startColumn": 1,
        "endLine": location.line,
        "endColumn": location.length + 1,
    }
    place = {"artifactLocation": {"uri": location.uri}, "region": region}
    fingerprint = sha256(json.dumps(identity).encode()).hexdigest()[:16]
    return {
        "ruleId": rule,
        "level": level,
        "message": {"text": _literal(text)},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"primaryLocationLineHash": f"{fingerprint}:1"},
    }


def _literal(text: str) -> str:
    """In a SARIF message, square brackets make a link and braces a placeholder."""
    return re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", text))
