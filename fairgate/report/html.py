"""`report.html`: one file, with no scripts and nothing fetched."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fairgate.evidence.record import Evidence
from fairgate.judge.findings import group_name
from fairgate.judge.wording import figure
from fairgate.report.curves import MOST_PANELS, panels
from fairgate.report.heat_maps import heat_maps
from fairgate.report.phrases import by_construction, finding_counts, headline, left_out
from fairgate.report.plot import Axis
from fairgate.report.tables import MOST_UNFOLDED, groupings, parts_with, speaks_of_inputs
from fairgate.terminal import printable


def render_html(evidence: Evidence) -> str:
    return render_template("report.html", evidence=evidence)


def render_template(name: str, /, **values: object) -> str:
    """Fills a page of `templates/`. Whatever it is given stays text."""
    return _environment().get_template(name).render(values)


def _without_controls(value: Any) -> Any:
    if not isinstance(value, str) or isinstance(value, Markup) or value.isprintable():
        return value
    return printable(value)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("fairgate.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_without_controls,
        trim_blocks=True,
        lstrip_blocks=True,
        # Each of these would cost more than it saves in a page that is filled once.
        optimized=False,
        auto_reload=False,
    )
    phrases = (by_construction, figure, finding_counts, group_name, headline, left_out)
    layouts = (Axis, groupings, heat_maps, panels, parts_with, speaks_of_inputs)
    environment.globals |= {helper.__name__: helper for helper in (*phrases, *layouts)}
    environment.globals |= {"MOST_PANELS": MOST_PANELS, "MOST_UNFOLDED": MOST_UNFOLDED}
    return environment
