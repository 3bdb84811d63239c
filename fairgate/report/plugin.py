"""Registers the built-in report formats."""

from collections.abc import Callable

from fairgate.extensions import ReportFormat, deferred
from fairgate.hookspecs import hookimpl
from fairgate.report.attempts import Combined


@hookimpl
def fairgate_report_formats() -> list[ReportFormat]:
    renderers: dict[str, Callable[..., str]] = {
        "text": deferred("fairgate.report.text:render_text"),
        "json": deferred("fairgate.report.json:render_json"),
        "junit": Combined(deferred("fairgate.report.junit:render_junit")),
        "markdown": Combined(deferred("fairgate.report.markdown:render_markdown")),
        "sarif": Combined(deferred("fairgate.report.sarif:render_sarif")),
    }
    return [ReportFormat(name=name, render=render) for name, render in renderers.items()]
