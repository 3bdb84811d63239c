"""Books whose groups are known to the test, and only estimated for the gate."""

import numpy as np
import pandas as pd

from tests.books import gate

PRICE = {"column": "price", "higher_is": "worse"}
SHARES = {"probabilities": {"a": "p_a", "b": "p_b"}, "reference": "a", "area": "area"}
GUESS = {"column": "guess", "reference": "a", "label_accuracy": [0.55, 0.75]}
CONFUSION = {"a": {"a": 0.9, "b": 0.1}, "b": {"a": 0.3, "b": 0.7}}
CONFUSED = {"column": "guess", "reference": "a", "confusion": CONFUSION}
AT_MOST_5_PERCENT = {"metric": "mean_score_ratio", "max": 1.05}


def area_book(seed=0, rows=6000, areas=150, minority=0.2, sharpness=4, direct=0.0, by_area=0.0):
    """The price is raised by `direct` for group b, and by `by_area` times its share of the area.

    `sharpness` is 1 / (1 + it) of the variance of membership lying between areas.
    """
    random = np.random.default_rng(seed)
    home = random.integers(areas, size=rows)
    share = random.beta(minority * sharpness, (1 - minority) * sharpness, areas)[home]
    is_b = random.random(rows) < share
    noise = random.lognormal(0, 0.08, areas)[home] * random.lognormal(0, 0.3, rows)
    price = (1 + direct * is_b + by_area * share) * noise
    is_guessed_b = random.random(rows) < np.where(is_b, CONFUSION["b"]["b"], CONFUSION["a"]["b"])
    return pd.DataFrame(
        {
            "area": home,
            "p_a": 1 - share,
            "p_b": share,
            "truth": np.where(is_b, "b", "a"),
            "guess": np.where(is_guessed_b, "b", "a"),
            "sex": random.choice(["female", "male"], rows),
            "price": price,
            "years": random.uniform(0.2, 1, rows),
            "claims": random.poisson(0.2 * price),
            "default": (random.random(rows) < 0.25 * np.minimum(price, 3)).astype(int),
            "weight": random.integers(1, 4, rows),
        }
    )


def estimated(book, attribute=SHARES, check=AT_MOST_5_PERCENT, **sections):
    whole = {"score": PRICE, "decision": None, "protected": {"group": attribute}} | sections
    return gate(book, check, **whole)


def cases(found):
    return [row["value"] for row in found.details["sensitivity"]]
