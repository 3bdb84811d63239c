"""Chooses which candidates get to see the policy's data."""

from collections.abc import Collection, Mapping
from math import inf, sqrt

from fairgate.alternatives.record import RETRAINED, Trial


def frontier(trials: Mapping[str, Trial], measure: str) -> list[str]:
    """Those that no other beats on both cost and this disparity, cheapest first."""
    points = sorted(
        (trial.cost.value, trial.disparities[measure].excess, name)
        for name, trial in trials.items()
        if measure in trial.disparities
    )
    names, least = [], inf
    for _, excess, name in points:
        if excess < least:
            names.append(name)
            least = excess
    return names


def shortlist(
    trials: Mapping[str, Trial], measures: list[str], most: int, direct: Collection[str] = ()
) -> list[str]:
    """Those that read the attribute would beat all others, so they get a quarter of the places."""
    blind = {name: each for name, each in trials.items() if name not in direct}
    seeing = {name: each for name, each in trials.items() if name in (*direct, RETRAINED)}
    first = _in_order_of_interest(seeing, measures)[: max(most // 4, 1) if len(blind) > 1 else most]
    return [*first, *_in_order_of_interest(blind, measures)][:most]


def _in_order_of_interest(trials: Mapping[str, Trial], measures: list[str]) -> list[str]:
    """The cheapest that clears the policy, the least disparate, and then an even spread."""
    clearing = [name for name, trial in trials.items() if not trial.verdict.blocks]
    contenders = [_contenders(trials, each) for each in measures]
    chosen = [RETRAINED, *sorted(clearing, key=lambda name: trials[name].cost.value)[:1]]
    chosen += [min(each, key=each.__getitem__) for each in contenders[:2] if each]
    # On this scale the cheap end, where a model is about as good, is looked at more closely.
    place = {name: sqrt(max(trial.cost.value, 0)) for name, trial in trials.items()}

    def room(name: str) -> float:
        return min(abs(place[name] - place[other]) for other in chosen)

    for names in contenders:
        while waiting := [name for name in names if name not in chosen]:
            chosen.append(max(waiting, key=room))
    return list(dict.fromkeys(chosen))[1:]


def _contenders(trials: Mapping[str, Trial], measure: str) -> dict[str, float]:
    """The disparities of those that improve on `retrained`, and are on the frontier or near it.

    Costs on 30% of the rows are noisy, so to beat a candidate takes half of its interval's reach.
    """
    gaps = {n: t.disparities[measure].excess for n, t in trials.items() if measure in t.disparities}

    def is_beaten(name: str) -> bool:
        cost = trials[name].cost
        least = cost.value if cost.low is None else (cost.value + cost.low) / 2
        return any(gaps[n] <= gaps[name] and trials[n].cost.value < least for n in gaps)

    plain = gaps.get(RETRAINED, inf)
    return {name: gap for name, gap in gaps.items() if gap < plain and not is_beaten(name)}
