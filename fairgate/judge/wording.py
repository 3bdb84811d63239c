"""Puts figures into sentences."""

from math import isfinite, isinf

from fairgate.judge.readings import Reading
from fairgate.policy.tolerance import Tolerance


def figure(value: float, tolerance: Tolerance) -> str:
    """Three digits, or as many as keep 0.7996 from reading as the limit 0.8."""
    if isinf(value):
        return "infinity" if value > 0 else "minus infinity"
    for digits in range(3, 16):
        rounded = float(f"{value:.{digits}g}")
        if tolerance.holds(rounded) == tolerance.holds(value):
            break
    return f"{rounded:,.15g}"


def breach(value: float, tolerance: Tolerance) -> str:
    if tolerance.is_below(value):
        return f"below the minimum of {tolerance.min:g}"
    return f"above the maximum of {tolerance.max:g}"


def estimate(reading: Reading, tolerance: Tolerance, confidence: float, predicate: str) -> str:
    """`30.0% are approved, against 60.0%. The value, 0.5 (95% interval ...), is ...`."""
    opening = f"{reading.words[:1].upper()}{reading.words[1:]}. " if reading.words else ""
    value, low, high = (
        figure(each, tolerance) for each in (reading.value, reading.low, reading.high)
    )
    if not isfinite(reading.value):
        return f"{opening}The value {predicate}."
    if reading.low == reading.high:
        return f"{opening}The value, {value}, {predicate}."
    interval = f"{confidence * 100:g}% {'range' if reading.assumes else 'interval'} {low} to {high}"
    return f"{opening}The value, {value} ({interval}), {predicate}."
