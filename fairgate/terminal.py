"""Text for a terminal, where a label from the data must not be able to move the cursor."""

import shutil
import textwrap


def printable(text: str) -> str:
    """Control characters, line breaks among them, are spelt out as escapes."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def wrap(text: str, indent: str = "", hanging: str | None = None) -> list[str]:
    return textwrap.wrap(
        printable(text),
        width=min(max(shutil.get_terminal_size((100, 24)).columns, 60), 100),
        initial_indent=indent,
        subsequent_indent=indent if hanging is None else hanging,
        break_on_hyphens=False,
    )
