"""Writes tables into a page, between each section's `<!-- NAME -->` and `<!-- /NAME -->`."""

import os
import platform
import re
from pathlib import Path

Row = dict[str, str]
"""Cells by heading. The first tells the row from the others."""


def updated(page: str, section: str, rows: list[Row], source: str, *, whole: bool) -> str:
    """Unless the run timed the `whole` section, its other cells stay, and so do their sources."""
    before, rest = page.split(opening := f"<!-- {section} -->\n")
    old, after = rest.split(closing := f"<!-- /{section} -->\n")
    lines = [] if whole else old.splitlines()
    merged: dict[str, Row] = {}
    for row in [*_parse(lines), *rows]:
        merged.setdefault(next(iter(row.values())), {}).update(row)
    sources = [line for line in lines if line and not line.startswith("|") and line != source]
    body = [*_render(list(merged.values())), "", *sources, source]
    return "".join([before, opening, "\n", *(f"{line}\n" for line in body), "\n", closing, after])


def hardware() -> str:
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", details.read_text() if details.exists() else "")
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{os.cpu_count()} cores of {named[1] if named else platform.machine()}, {memory:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}"
    )


def _parse(lines: list[str]) -> list[Row]:
    table = [list(map(str.strip, line.split("|")[1:-1])) for line in lines if line.startswith("|")]
    return [dict(zip(table[0], cells, strict=True)) for cells in table[2:]]


def _render(rows: list[Row]) -> list[str]:
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    table = [headings, *([row.get(heading, "") for heading in headings] for row in rows)]
    head, *body = (f"| {' | '.join(cells)} |" for cells in table)
    return [head, "|---" * len(headings) + "|", *body]
