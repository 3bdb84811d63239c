"""Error rates of the proxy and counterfactual metrics, on books where the truth is known.

`python -m tests.simulation.proxies` prints the table in docs/proxies.md.
"""

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import norm

from tests.books import finding, gate
from tests.causal_books import CAUSES, causal_book, run

NUMBERS = [f"x{number}" for number in range(6)]
AREA_CHANCES = np.random.default_rng(0).beta(1, 3, 2000)
CHANCES = {
    "no proxy": lambda rows: np.full(len(rows), 0.5),
    "one curved input": lambda rows: expit(rows.x0**2 - 1),
    "a 5% group": lambda rows: expit(1.5 * rows.x0 - 3.8),
    "two inputs together": lambda rows: expit(1.5 * rows.x0 * rows.x1),
    "six weak inputs": lambda rows: expit(0.4 * rows[NUMBERS].sum(axis=1)),
    "2,000 postcodes": lambda rows: AREA_CHANCES[rows.postcode],
}


def _inputs(random, rows):
    frame = pd.DataFrame(random.normal(size=(rows, len(NUMBERS))), columns=NUMBERS)
    return frame.assign(postcode=random.integers(0, 2000, rows), approved=np.arange(rows) % 2)


def proxy_rates(case, rows, runs):
    """The true R squared, and the findings' coverage, passes and mean upper end."""
    chances = CHANCES[case](_inputs(np.random.default_rng(0), 500_000))
    truth = float(chances.var() / chances.mean() / (1 - chances.mean()))
    check = {"metric": "proxy_strength", "inputs": [*NUMBERS, "postcode"]}
    findings = []
    for seed in range(1, runs + 1):
        random = np.random.default_rng(seed)
        frame = _inputs(random, rows)
        frame["sex"] = random.random(rows) < CHANCES[case](frame)
        findings.append(finding(gate(frame, check | {"max": 0.99 * truth or 0.1})))
    return _rates(truth, findings)


def counterfactual_rates(rows, runs):
    """The score moves by the size of a standard normal, and 1.5 of that is stable."""
    truth = float(2 * norm.cdf(1.5) - 1)
    check = {"metric": "counterfactual_stability", "causes": CAUSES, "epsilon": 1.5}

    def model(rows):
        return rows.income * rows.tenure

    books = (causal_book(seed, rows) for seed in range(runs))
    check["min"] = truth + 0.001
    return _rates(truth, [finding(run(each, check, model, ["income", "tenure"])) for each in books])


def _rates(truth, findings):
    return {
        "truth": truth,
        "value": np.mean([each.value for each in findings]),
        "high": np.mean([each.high for each in findings]),
        "covered": np.mean([each.low <= truth <= each.high for each in findings]),
        "passed": np.mean([each.verdict == "pass" for each in findings]),
    }


if __name__ == "__main__":
    table = {(case, n): proxy_rates(case, n, 100) for case in CHANCES for n in (2000, 10_000)}
    table |= {("counterfactual", n): counterfactual_rates(n, 100) for n in (2000, 10_000)}
    print(pd.DataFrame(table).T.round(3))
