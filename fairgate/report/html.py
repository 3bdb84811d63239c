"""`report.html`: one file, with no scripts and nothing fetched."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fairgate.evidence.record import Evidence
from fairgate.judge.findings import group_name
from fairgate.judge.wording import figure
from fairgate.report.curves import panels
from fairgate.report.phrases import by_construction, finding_counts, headline, left_out
from fairgate.report.plot import Axis
from fairgate.terminal import printable


def render_html(evidence: Evidence) -> str:
    return _environment().get_template("report.html").render(evidence=evidence)


def _without_controls(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("fairgate.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_without_controls,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = (by_construction, figure, finding_counts, group_name, headline, left_out, panels)
    environment.globals |= {helper.__name__: helper for helper in helpers} | {"Axis": Axis}
    return environment
