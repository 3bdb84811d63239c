"""The metric and the model."""

import json
from hashlib import sha256

from fairgate.plugin_api.data import Wanted
from fairgate.plugin_api.measuring import (
    RATIO,
    Decided,
    Measurement,
    Proportions,
    RateGap,
    one_decision,
    tally,
)
from fairgate.plugin_api.models import Model, Scores


def decline_rate_ratio(summaries, options):
    counts = summaries.shared(tally)
    declined, approved = counts.count(Decided.DECLINED), counts.count(Decided.APPROVED)
    gap = RateGap(Proportions(declined, approved, "are declined"), RATIO)
    return Measurement([gap], obstacle=one_decision(counts))


class Scorecard(Model):
    """A JSON file of base points, and the points for each unit of each input."""

    is_row_wise = is_thread_safe = True

    def __init__(self, path, spec):
        content = path.read_bytes()
        self.card, self.sha256 = json.loads(content), sha256(content).hexdigest()
        self.features = list(self.card["points"])

    def columns(self):
        return [Wanted(name, "the scorecard", is_number=True) for name in self.features]

    def score(self, dataset, policy):
        terms = (
            points * dataset.finite_numbers(name, "A scorecard needs every input.")
            for name, points in self.card["points"].items()
        )
        return Scores(self.card["base"] + sum(terms))
