"""Finds values that YAML reads as something other than what was typed, such as `NO` or `01000`.

A contract has no schema to give them their types, and a rule on the wrong value holds for any data.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml

_WORD_FOR_TRUTH = re.compile(r"yes|no|on|off", re.IGNORECASE)
_OCTAL_OR_SEXAGESIMAL = re.compile(r"[-+]?(0\d+|\d+(:\d+)+(\.\d*)?)")
_EXPONENT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")


def ambiguous_scalars(content: bytes, name: str) -> Iterator[str]:
    scalars: list[Any] = [each for each in yaml.scan(content) if isinstance(each, yaml.ScalarToken)]
    for token in scalars:
        if token.plain and (other := _meant(token.value)):
            yield (
                f"{name}:{token.start_mark.line + 1}: YAML does not read {token.value} as it is "
                f"typed. Put it in quotes if it is a label, or else write {other}."
            )


def _meant(text: str) -> str | None:
    if _WORD_FOR_TRUTH.fullmatch(text):
        return "true or false"
    is_misread = _OCTAL_OR_SEXAGESIMAL.fullmatch(text) or _EXPONENT.fullmatch(text)
    # `08` stays text and `1.0e+6` becomes a number, both as was meant.
    if is_misread and isinstance(yaml.safe_load(text), str) == bool(_EXPONENT.fullmatch(text)):
        return "the number in plain digits"
    return None
