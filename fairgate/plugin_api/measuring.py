"""For a metric."""

# mypy: implicit-reexport
# ruff: noqa: F401

from fairgate.metrics.estimates import Comparison, Estimates, Interval, Levels, Measurement
from fairgate.metrics.gaps import DIFFERENCE, RATIO, Gap, Sample
from fairgate.metrics.proportions import Proportions, RateGap
from fairgate.metrics.rates import one_decision
from fairgate.summaries.batch import Batch
from fairgate.summaries.summaries import Summaries
from fairgate.summaries.tally import Count, Decided, Turned, tally
