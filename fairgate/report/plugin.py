"""Registers the built-in report formats."""

from fairgate.extensions import ReportFormat, deferred
from fairgate.hookspecs import hookimpl


@hookimpl
def fairgate_report_formats() -> list[ReportFormat]:
    return [
        ReportFormat(name="text", render=deferred("fairgate.report.text:render_text")),
        ReportFormat(name="json", render=deferred("fairgate.report.json:render_json")),
    ]
