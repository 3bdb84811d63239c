"""Why a gate could not run, by whose fault it is. Messages give place, cause and remedy."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_CHOICES_LISTED = 12


class FairgateError(Exception):
    """The gate could not run, so there is no verdict. The command exits with 2."""


class PolicyError(FairgateError):
    """The policy has mistakes. The message lists them all, one a line."""


class DataError(FairgateError):
    """The data cannot be read, or do not fit the policy."""


class ModelError(FairgateError):
    """The model cannot be loaded, or cannot score the data safely."""


class PluginError(FairgateError):
    """A plugin failed or broke its contract."""


class BlockedError(Exception):
    """The gate ran and did not let the model through. See `Result.raise_for_verdict`."""


def changed_while_read(name: str) -> DataError:
    return DataError(f"{name}: the file changed while it was being read. Run the gate again.")


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that points from a name that was not found to the names that exist."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if near := get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[near[0]]!r}?"
    if not by_folded:
        return "There are none to choose from."
    listed = [repr(choice) for choice in by_folded.values()]
    more = ", ..." if len(listed) > _MOST_CHOICES_LISTED else "."
    return f"Choose from {', '.join(listed[:_MOST_CHOICES_LISTED])}{more}"
