"""The metric and the model."""

import json
from hashlib import sha256

from fairgate import plugin_api as api


def decline_rate_ratio(summaries, options):
    counts = summaries.shared(api.tally)
    declined, approved = counts.count(api.Decided.DECLINED), counts.count(api.Decided.APPROVED)
    gap = api.RateGap(api.Proportions(declined, approved, "are declined"), api.RATIO)
    return api.Measurement([gap], obstacle=api.one_decision(counts))


class Scorecard(api.Model):
    """A JSON file of base points, and the points for each unit of each input."""

    def __init__(self, path, spec):
        content = path.read_bytes()
        self.card, self.sha256 = json.loads(content), sha256(content).hexdigest()
        self.features = list(self.card["points"])

    def columns(self):
        return [api.Wanted(name, "the scorecard", is_number=True) for name in self.features]

    def score(self, dataset, policy):
        terms = (
            points * dataset.finite_numbers(name, "A scorecard needs every input.")
            for name, points in self.card["points"].items()
        )
        return api.Scores(self.card["base"] + sum(terms))
