"""Writes the draft. What only its author can know is asked for, or left blank."""

import json
import re
from collections.abc import Callable, Iterator, Sequence

from fairgate.drafting.roles import Column, Roles
from fairgate.terminal import printable

Ask = Callable[[str, Sequence[str]], str | None]
"""Given a question and the answers on offer, returns one of them, or None to leave a blank."""

_PLAIN = re.compile(r"[\w.][\w./+-]*( [\w./+-]+)*")


def draft_policy(data: dict[str, str], roles: Roles, ask: Ask) -> str:
    """`data` is the policy's `data` section."""
    is_pricing = bool(roles.amounts or roles.exposures) and not (roles.decisions or roles.outcomes)
    sections = [
        ["# A draft from the names of the columns. Check every line.", "fairgate: 1"],
        ["data:", *(f"  {key}: {_quoted(value)}" for key, value in data.items())],
        _score(roles, ask),
        [] if is_pricing else _decision(roles, ask),
        _outcome(roles, ask, is_pricing),
        _sizes(roles),
        _protected(roles),
        _checks(roles, is_pricing),
    ]
    return "\n\n".join(filter(None, map("\n".join, sections))) + "\n"


def _quoted(text: str) -> str:
    """JSON's quoting is valid YAML, so a column's name cannot add a line to the policy."""
    return text if _PLAIN.fullmatch(text) else json.dumps(text, ensure_ascii=not text.isprintable())


def _line(key: str, value: str | None, comment: str = "") -> str:
    setting = f"{key}: {_quoted(value)}" if value else f"{key}:"
    return f"{setting:31} # {printable(comment)}" if comment else setting


def _column(key: str, candidates: list[Column]) -> str:
    others = ", ".join(each.name for each in candidates[1:4])
    return _line(key, candidates[0].name, others and f"or {others}")


def _score(roles: Roles, ask: Ask) -> Iterator[str]:
    if roles.decisions and not roles.scores:
        return
    if roles.scores:
        yield from ("score:", _column("  column", roles.scores))
    else:
        yield _line("model", None, "its file; or delete this, and give `score` a `column`")
        yield "score:"
    what = repr(roles.scores[0].name) if roles.scores else "score from the model"
    answer = ask(f"Is a higher {what} worse or better for the customer?", ("worse", "better"))
    yield _line("  higher_is", answer, "worse (a chance of default, a price) or better (points)")
    if roles.exposures:
        answer = ask(f"Is the {what} a rate per unit of exposure, or a total?", ("rate", "total"))
        yield _line("  basis", answer, "rate (per unit of exposure) or total (for the row)")


def _decision(roles: Roles, ask: Ask) -> Iterator[str]:
    yield "decision:"
    if roles.decisions:
        yield from _labelled(roles.decisions, "approval", ask)
    else:
        yield _line("  favourable_if", None, "the cut-off for approval, such as score < 0.2")


def _outcome(roles: Roles, ask: Ask, is_pricing: bool) -> Iterator[str]:
    if roles.outcomes:
        yield from ("outcome:", *_labelled(roles.outcomes, "the good outcome", ask))
        yield "  # missing: unobserved         # if some rows, such as declines, have no outcome"
    elif is_pricing and roles.amounts:
        yield from ("outcome:", _column("  column", roles.amounts))


def _labelled(candidates: list[Column], meaning: str, ask: Ask) -> Iterator[str]:
    column = candidates[0]
    yield _column("  column", candidates)
    # With one label too rare to name, offering the other alone would be a hint.
    labels = column.labels if len(column.labels) > 1 else []
    answer = ask(f"Which label in {column.name!r} means {meaning}?", labels) if labels else None
    choices = f": {' or '.join(labels)}" if labels else ""
    yield _line("  favourable", answer, f"the label that means {meaning}{choices}")


def _sizes(roles: Roles) -> Iterator[str]:
    if roles.exposures:
        yield _column("exposure", roles.exposures)
    if roles.weights:
        yield _line("# weight", roles.weights[0].name, "if these are sampling weights")


def _protected(roles: Roles) -> Iterator[str]:
    if not roles.attributes:
        yield _line("protected", None, "columns such as {sex: {}, age: {bands: [25, 60]}}")
        return
    yield "protected:                      # add any that the names did not give away"
    for column in roles.attributes:
        name = _quoted(column.name)
        if not column.is_quantity:
            labels = printable(", ".join(column.labels))
            yield f"{f'  {name}: {{}}':31}{labels and ' # '}{labels}".rstrip()
        elif "age" in column.name.lower():
            yield f"  {name}: {{bands: [25, 60]}}"
        else:
            yield from (f"  {name}:", _line("    bands", None, "the edges of its groups"))


def _checks(roles: Roles, is_pricing: bool) -> Iterator[str]:
    yield "# The tolerances are starting points. `fairgate explain` lists the other metrics."
    yield "checks:"
    if is_pricing:
        if roles.amounts:
            yield "  price-for-risk: {metric: sufficiency_ratio, within: 0.1}"
        else:
            yield "  price: {metric: mean_score_ratio, within: 0.15}"
        return
    yield "  four-fifths: {metric: disparate_impact_ratio, min: 0.8}"
    if roles.outcomes:
        yield "  opportunity: {metric: equal_opportunity_difference, within: 0.1}"
    if roles.outcomes and (roles.scores or not roles.decisions):
        yield "  ranking: {metric: auc, min: 0.7}"
