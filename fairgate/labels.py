"""When two spellings are the same label."""

import re
import unicodedata
from functools import lru_cache

NOT_STATED = "(not stated)"
RARE = "(rare)"
FEWEST_PUBLISHED_ROWS = 10

# A leading zero marks a code, such as the postcode 01000, which is not the number 1000.
_PLAIN_NUMBER = re.compile(r"([+-]?)(0|[1-9][0-9]*)(?:\.([0-9]+))?")
_for_every_part = lru_cache(1 << 17)


@_for_every_part
def label_name(spelling: str) -> str:
    """The label as it is shown: trimmed, and with `1.0` and `+1` written `1`."""
    text = unicodedata.normalize("NFC", spelling).rstrip("\0").strip()
    if not (number := _PLAIN_NUMBER.fullmatch(text)):
        return text
    sign, whole, fraction = number.groups(default="")
    digits = f"{whole}.{fraction}".rstrip("0").rstrip(".")
    return f"-{digits}" if sign == "-" and digits != "0" else digits


@_for_every_part
def label_key(spelling: str) -> str:
    """Equal for all spellings of one label. A blank has the empty key."""
    key = label_name(unicodedata.normalize("NFKC", spelling)).casefold()
    # A full stop after a word, as in `female.`, makes no new label.
    return key.removesuffix(".") if key[-2:-1].isalpha() else key
