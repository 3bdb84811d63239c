from fairgate.samples import lottery
from tests.books import FOUR_FIFTHS
from tests.causal_books import causal_book, run
from tests.sampled_books import assert_same_results, linear_model, sampling_beyond
from tests.spark.frames import ON_SPARK, partitioned

pytestmark = ON_SPARK


def test_a_sample_drawn_on_spark_is_the_one_drawn_here(spark, monkeypatch):
    monkeypatch.setattr(lottery, "ROWS_A_BUCKET", 1500)
    frame = causal_book().round()
    checks = {
        "gap": FOUR_FIFTHS,
        "inputs": {"metric": "forbidden_inputs", "max": 0},
        "proxies": {"metric": "proxy_strength", "max": 0.5, "where": {"job": "office"}},
    }
    model = linear_model(frame[["income", "tenure"]])
    with sampling_beyond(1000):
        here = run(frame, None, model, checks=checks)
        there = run(partitioned(spark, frame, [900, 900, 2500]), None, model, checks=checks)
    assert_same_results(here, there, {})
    assert there.checks[2].findings[0].details["rows_drawn"] == 1000
