"""Every target, in the order of the page."""

from benchmarks.targets import alternatives, growth, processes, scoring, steps
from benchmarks.targets.target import Target
from benchmarks.workspace import LARGE, MEDIUM

TARGETS = [
    Target("target-gate", processes.gate, (MEDIUM,)),
    Target("target-pricing", processes.pricing, (MEDIUM,)),
    Target("target-growth", growth.growth, (MEDIUM, LARGE)),
    Target("target-checks", processes.many_checks, (MEDIUM,)),
    Target("target-csv", steps.text, (MEDIUM,)),
    Target("target-lint", processes.lint),
    Target("target-dcor", steps.distance_covariance),
    Target("target-scoring", scoring.scoring),
    Target("target-screening", steps.screening, threads=1),
    Target("target-drivers", steps.drivers, threads=1),
    Target("target-archive", processes.archive),
    Target("target-search", alternatives.default_search, threads=1),
    Target("target-reductions", alternatives.reductions, threads=1),
]
