"""Keeps protected attributes from candidates, which a penalty would teach to decide by them."""

from fairgate.data.book import Book
from fairgate.data.portfolio import Portfolio
from fairgate.errors import FairgateError
from fairgate.policy.loading import LoadedPolicy
from fairgate.proxies.recodings import Recodings
from fairgate.summaries.summaries import Summariser


def withheld_inputs(loaded: LoadedPolicy, book: Book, inputs: list[str]) -> list[str]:
    """Those that are, or recode, an attribute that has no `permitted_input`."""
    summaries = Summariser(loaded, Portfolio.of(book)).summaries(loaded.checks[0], ())
    found: set[str] = set()
    for attribute, spec in loaded.policy.protected.items():
        if not spec.permitted_input:
            recodings = Recodings(summaries, attribute, inputs)
            found.update(recodings.following(), recodings.giving_away(inputs))
    if found == set(inputs):
        raise FairgateError(
            f"{loaded.document.place('protected')}: every input is a protected attribute or a "
            "recoding of one, so none is left to train on. List others with --inputs, or give an "
            "attribute its `permitted_input`."
        )
    return [name for name in inputs if name in found]
