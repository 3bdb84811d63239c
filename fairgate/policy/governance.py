"""The policy's `waivers`, `waiver_rules` and `attestations` sections."""

import datetime as dt

from pydantic import Field

from fairgate.policy.checks import Limits
from fairgate.policy.fields import Day, File, OneOrMore, Section, Text


class Waiver(Limits):
    """Accepts a breach until a date, as far as its own tolerance and no further."""

    check: Text = Field(description="The name of the check.")
    by: OneOrMore[Text] | None = Field(
        default=None, description="One grouping: `age`, or `[sex, age]`. Default: all of them."
    )
    group: OneOrMore[Text] | None = Field(
        default=None, description="One label for each attribute in `by`. Default: every group."
    )
    reason: Text
    approved_by: Text
    approved_on: Day | None = Field(
        default=None, description="Its term runs from here. Default: from the day of each run."
    )
    expires: Day = Field(description="The last day on which it holds, in UTC.")

    def holds_on(self, day: dt.date) -> bool:
        return day <= self.expires


class WaiverRules(Section):
    """Who may grant a waiver, and for how long."""

    approvers: OneOrMore[Text] | None = Field(default=None, description="Default: anyone.")
    max_months: int = Field(default=12, ge=1, description="The longest term.")


class Attestation(Section):
    """Someone's word that a document answers a clause."""

    clause: Text = Field(description="Such as `eu-ai-act/art-27-1`.")
    document: File = Field(description="Relative to the policy. The evidence holds its digest.")
    by: Text
    date: Day
    sha256: Text | None = Field(
        default=None, pattern="^[0-9a-f]{64}$", description="Pins the version that was attested."
    )
