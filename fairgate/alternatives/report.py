"""A search as a table for the terminal, and as a page."""

from collections import defaultdict
from dataclasses import dataclass

from fairgate.alternatives.record import Attempt, Estimate, SearchRecord, Trial
from fairgate.alternatives.shortlist import frontier
from fairgate.report.columns import aligned
from fairgate.report.html import render_template
from fairgate.report.plot import Axis
from fairgate.terminal import wrap

_COSTS = {"auc": "AUC lost", "log_loss": "log loss added", "deviance": "deviance added"}
_MEASURES_IN_TABLE = 2
_DIRECT = "reads a protected attribute to decide: likely direct discrimination"


def render_page(search: SearchRecord) -> str:
    helpers = (amount, cautions, cost, direct, disparity, headline, plot, terms)
    named = {each.__name__: each for each in helpers}
    return render_template("alternatives.html", search=search, costs=_COSTS, **named)


def render_table(search: SearchRecord) -> str:
    measures, kind = list(search.measures)[:_MEASURES_IN_TABLE], next(iter(search.incumbent.costs))

    def row(name: str, trial: Trial, price: str) -> list[str]:
        return [name, trial.verdict, *(disparity(trial, each) for each in measures), price]

    rows = [
        ["", "verdict", *measures, f"{_COSTS[kind]} ({search.confidence * 100:g}% interval)"],
        row("gated model", search.incumbent, ""),
        *(
            row(each.name + " *" * each.needs_attribute, trial, cost(kind, trial.cost))
            for each, trial in search.shortlist
        ),
    ]
    table = [f"  {line}" for line in aligned(rows)]
    if any(each.needs_attribute for each, _ in search.shortlist):
        table.append(f"  * {_DIRECT}")
    notes = [line for note in (terms(search), *cautions(search)) for line in wrap(note)]
    return "\n".join([*wrap(f"{search.name}: {headline(search)}"), "", *table, "", *notes]) + "\n"


def headline(search: SearchRecord) -> str:
    clearing = sum(not trial.verdict.blocks for _, trial in search.shortlist)
    return (
        f"{len(search.attempts)} candidates were trained and {len(search.shortlist)} shortlisted. "
        f"Of those, {clearing or 'none'} clear{'s' * (clearing < 2)} the whole policy."
    )


def terms(search: SearchRecord) -> str:
    rate, matched = search.incumbent.approval_rate, []
    if rate is not None:
        matched.append(f"approval rate of {rate:.1%}")
    if search.incumbent.mean_price is not None:
        matched.append("total premium")
    by = "; ".join(" and ".join(each) for each in search.by)
    like = f", at the gated model's {' and '.join(matched)}" if matched else ""
    return f"Trained to lessen disparity by {by}. Measured on {search.data.rows_used:,} rows{like}."


def cautions(search: SearchRecord) -> list[str]:
    found, gated = [], search.incumbent
    for each, trial in search.shortlist:
        if broken := [name for name in trial.blocked_by if name not in gated.blocked_by]:
            found.append(f"{each.name} is blocked by {', '.join(broken)}, which the model clears.")
        rates = trial.approval_rate, gated.approval_rate
        if rates[0] is not None and rates[1] is not None and abs(rates[0] - rates[1]) > 0.005:
            found.append(f"{each.name} approves {rates[0]:.1%}, the nearest that its ties allow.")
    refused = defaultdict(list)
    for each in filter(lambda attempt: attempt.refusal, search.attempts):
        refused[each.refusal].append(each.name)
    found += [f"{', '.join(names)} could not be judged: {why}" for why, names in refused.items()]
    if search.withheld_inputs:
        found.append(
            f"Candidates were trained without {', '.join(search.withheld_inputs)}: deciding by a "
            "protected attribute or a recoding of one is likely direct discrimination. To keep an "
            "attribute, give it a `permitted_input`."
        )
    if inherited := search.attempts[0].protected_inputs:
        found.append(f"Candidates take {', '.join(inherited)} as input, unless a method drops it.")
    return [
        *found,
        "Choosing is a governance decision. The best of several flatters itself, so gate the one "
        "that you choose on fresh data.",
    ]


def direct(attempt: Attempt) -> str:
    return _DIRECT if attempt.needs_attribute else ""


def disparity(trial: Trial, measure: str) -> str:
    return f"{found.value:.3g}" if (found := trial.disparities.get(measure)) else "none"


def amount(kind: str, value: float) -> str:
    return f"{round(value, 4) + 0:.4f}" if kind == "auc" else f"{round(value, 4) + 0:.2%}"


def cost(kind: str, estimate: Estimate) -> str:
    value, low, high = (
        amount(kind, each or 0) for each in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value} ({low} to {high})"


@dataclass(frozen=True)
class Plot:
    """Cost against one disparity."""

    across: Axis
    up: Axis
    points: list[tuple[str, str, Trial]]
    """Each with its mark and its name."""
    frontier: list[Trial]


def plot(search: SearchRecord, measure: str, *, is_final: bool) -> Plot | None:
    marks = {each.name: str(at) for at, (each, _) in enumerate(search.shortlist, 1)}
    staged = {each.name: each.final if is_final else each.shortlisting for each in search.attempts}
    if is_final:
        staged["gated model"], marks["gated model"] = search.incumbent, "G"
    trials = {name: each for name, each in staged.items() if each and measure in each.disparities}
    if not trials:
        return None
    costs = [end or 0 for each in trials.values() for end in (each.cost.low, each.cost.high)]
    return Plot(
        Axis.around([each.disparities[measure].value for each in trials.values()]),
        Axis.around(costs),
        [(marks.get(name, ""), name, each) for name, each in trials.items()],
        [trials[name] for name in frontier(trials, measure)],
    )
