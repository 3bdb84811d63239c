"""The verdict on one reading. The first rule that fits decides."""

from dataclasses import dataclass, replace
from math import ceil, isfinite, isnan
from statistics import NormalDist

from fairgate.judge.readings import FEWEST_ASSESSED_ROWS, Reading
from fairgate.judge.verdicts import Verdict
from fairgate.judge.wording import breach, estimate, figure
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.policy.binding import BoundCheck
from fairgate.policy.checks import WhenUncertain

_MOST_TIMES_THE_DATA = 1000


@dataclass(frozen=True)
class Ruling:
    reading: Reading
    verdict: Verdict
    reason: str
    advice: str = ""
    wants_rows: bool = False
    """Only a lack of rows stands in the way, so `when_uncertain` applies."""
    rows_needed: int | None = None


@dataclass(frozen=True)
class Rules:
    check: BoundCheck
    confidence: float
    z: float
    corrected_z: float
    when_uncertain: WhenUncertain

    @property
    def for_bands(self) -> "Rules":
        """In a noisy band every false alarm is outside tolerance, so it gets half the chance."""
        normal = NormalDist()
        return replace(self, corrected_z=-normal.inv_cdf(normal.cdf(-self.corrected_z) / 2))

    def apply(self, reading: Reading) -> Ruling:
        tolerance = self.check.tolerance
        if reading.withheld:
            return self._withheld(reading)
        if (
            isfinite(reading.value)
            and tolerance.holds(reading.low, reading.high)
            and not reading.doubt
        ):
            return self._within(reading)
        if self._is_breach(reading):
            has_cases = reading.assumes and reading.least < reading.most
            always = ", as it is in every case assumed" if has_cases else ""
            reason = self._say(reading, f"is {breach(reading.value, tolerance)}{always}")
            return Ruling(reading, Verdict.FAIL, reason, self.check.metric.remedy)
        ruling = self._undecided(reading)
        if not reading.too_small:
            return ruling
        reason = f"{ruling.reason} With {reading.rows:,} rows it is too small to assess."
        return replace(ruling, verdict=Verdict.UNASSESSED, reason=reason)

    def settle(self, ruling: Ruling) -> Ruling:
        """Apply `when_uncertain` to a ruling that would block for want of rows."""
        reading, tolerance = ruling.reading, self.check.tolerance
        if not ruling.wants_rows or self.when_uncertain == "block":
            return ruling
        if self.when_uncertain == "warn":
            reason = f"{ruling.reason} The policy says to warn."
            return replace(ruling, verdict=Verdict.WARN, reason=reason)
        alone = "judged on the estimate alone"
        if tolerance.holds(reading.value):
            return self._within(reading, f", {alone}")
        reason = self._say(reading, f"is {breach(reading.value, tolerance)}, {alone}")
        return Ruling(reading, Verdict.FAIL, reason, self.check.metric.remedy)

    def _is_breach(self, reading: Reading) -> bool:
        tolerance = self.check.tolerance
        if self.check.metric.parity is None:
            return tolerance.is_below(reading.high) or tolerance.is_above(reading.low)
        # No one assumption is known to be the right one, so a breach must show under them all.
        judged = (reading.least, reading.most) if reading.assumes else (reading.value,)
        return tolerance.excludes(*judged) and reading.differs(self.corrected_z)

    def _within(self, reading: Reading, how: str = "") -> Ruling:
        amber, predicate = (
            self.check.amber,
            f"is within the policy's tolerance ({self.check.tolerance}){how}",
        )
        advice = ""
        if reading.assumes:
            predicate = f"is within tolerance if {reading.assumes}{how}"
            advice = "No data here can confirm that. Observe the attribute for more rows."
        if amber and not amber.holds(reading.value):
            reason = self._say(reading, f"{predicate}, but in its amber band (wanted: {amber})")
            return Ruling(reading, Verdict.WARN, reason, "Review it before it becomes a breach.")
        verdict = Verdict.WARN if reading.assumes else Verdict.PASS
        return Ruling(reading, verdict, self._say(reading, predicate), advice)

    def _withheld(self, reading: Reading) -> Ruling:
        if reading.differs(self.corrected_z):
            reason = (
                f"It is outside the policy's tolerance ({self.check.tolerance}) by more than "
                f"chance. No figures are given, since they would rest on under "
                f"{FEWEST_PUBLISHED_ROWS} claims."
            )
            return Ruling(reading, Verdict.FAIL, reason, self.check.metric.remedy)
        verdict = Verdict.UNASSESSED if reading.too_small else Verdict.INCONCLUSIVE
        whose = (
            "it"
            if reading.rows < FEWEST_PUBLISHED_ROWS or reading.reference is None
            else "one side"
        )
        reason = f"Too few rows count for {whose}, so no figures are given. {reading.doubt or ''}"
        return Ruling(reading, verdict, reason.strip(), "Test on more rows.")

    def _undecided(self, reading: Reading) -> Ruling:
        tolerance, undecided = self.check.tolerance, Verdict.INCONCLUSIVE
        if not isfinite(reading.value) or isnan(reading.low) or isnan(reading.high):
            cause = reading.doubt or "A rate, mean or spread that it divides by is zero."
            return Ruling(reading, undecided, f"{self._say(reading, 'is undefined')} {cause}")
        if reading.doubt:
            return Ruling(
                reading, undecided, f"{self._say(reading, 'is in doubt')} {reading.doubt}"
            )
        least, most = reading.least, reading.most
        if not (tolerance.holds(least, most) or tolerance.excludes(least, most)):
            span = f"{figure(least, tolerance)} to {figure(most, tolerance)}"
            predicate = f"could truly be anywhere from {span}, given what is unobserved"
            advice = "More rows will not settle it: observe more of what is missing."
            if reading.when_rounded:
                predicate = f"could be anywhere from {span} if it were worked out exactly"
                advice = f"More rows will not settle it. {reading.when_rounded}"
            if reading.assumes:
                predicate = (
                    f"is that of the worst case. Depending on what is assumed it is {span}, and "
                    f"the policy's tolerance is {tolerance}"
                )
                advice = "Use a sharper proxy, or observe the attribute for a sample of rows."
            return Ruling(reading, undecided, self._say(reading, predicate), advice)
        if tolerance.holds(reading.value):
            predicate = f"is within the policy's tolerance ({tolerance}), but its interval is not"
        else:
            predicate = f"is {breach(reading.value, tolerance)}, but that could be chance"
        needed = self._rows_needed(reading)
        advice = "It is too near the limit for more rows to settle it."
        if needed:
            advice = (
                f"About {needed:,} rows here ({needed / reading.rows:.1f} times the data) would "
                "settle it, if the estimate holds."
            )
        return Ruling(reading, undecided, self._say(reading, predicate), advice, True, needed)

    def _rows_needed(self, reading: Reading) -> int | None:
        """Chance shrinks with the square root of the rows, in this group and its reference."""
        tolerance, parity = self.check.tolerance, self.check.metric.parity
        below, above = reading.least - reading.low, reading.high - reading.most
        if tolerance.holds(reading.value):
            needs = [(below, reading.least - tolerance.min), (above, tolerance.max - reading.most)]
        elif parity is None:
            needs = [(above, tolerance.min - reading.most), (below, reading.least - tolerance.max)]
            needs = [max(needs, key=lambda need: need[1])]
        else:
            needs = [(above, parity - reading.most), (below, reading.least - parity)]
            reach, room = max(needs, key=lambda need: need[1])
            needs = [(reach * self.corrected_z / self.z, room)]
        if any(room <= 0 for _, room in needs):
            return None
        times = max(1.1, *((reach / room) ** 2 for reach, room in needs if isfinite(room)))
        if not times < _MOST_TIMES_THE_DATA:
            return None
        rows = max(ceil(reading.rows * times), FEWEST_ASSESSED_ROWS)
        step: int = 10 ** (len(str(rows)) - 2)
        return ceil(rows / step) * step

    def _say(self, reading: Reading, predicate: str) -> str:
        return estimate(reading, self.check.tolerance, self.confidence, predicate)
