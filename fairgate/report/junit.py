"""JUnit XML: a suite for each policy, and a case for each check."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from fairgate.judge.findings import CheckResult
from fairgate.report.attempts import Attempt
from fairgate.report.concerns import concerns
from fairgate.report.phrases import finding_counts
from fairgate.terminal import printable

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render_junit(attempts: Sequence[Attempt]) -> str:
    suites = Element("testsuites", name="fairgate")
    suites.extend(map(_suite, attempts))
    for element in (suites, *suites):
        for attribute, tag in _COUNTED.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    indent(suites)
    # In ASCII, the document is well formed whatever the encoding of standard output.
    document: bytes = tostring(suites, encoding="us-ascii", xml_declaration=True)
    return document.decode() + "\n"


def _suite(attempt: Attempt) -> Element:
    # GitLab drops cases that share a class and a name, and two policies may share their `name`.
    path = printable(attempt.policy.as_posix())
    suite = Element("testsuite", name=path)

    def case(name: str) -> Element:
        return SubElement(suite, "testcase", classname=path, name=printable(name), file=path)

    if attempt.evidence is None:
        error = SubElement(case("could not run"), "error", message=attempt.error.split("\n")[0])
        error.text = attempt.error
    else:
        for check in attempt.evidence.checks:
            case(check.id).append(_outcome(check))
    return suite


def _outcome(check: CheckResult) -> Element:
    """An inconclusive check blocks, so it is a failure. A skip would show as green."""
    message = printable(f"{check.verdict}: {check.reason}")
    if not check.verdict.blocks:
        element = Element("system-out")
    elif check.report_only:
        element = Element("skipped", message=f"report only, {message}")
    else:
        element = Element("failure", type=check.verdict.value, message=message)
    lines = [f"{check.metric}: {finding_counts(check)}"]
    lines += [f"{each.verdict.upper()}  {each.subject}. {each.text}" for each in concerns(check)]
    if check.owner:
        lines.append(f"Owner: {check.owner}")
    if check.report_only:
        lines.append(f"Report only: {check.report_only}")
    element.text = "\n".join(map(printable, lines))
    return element
