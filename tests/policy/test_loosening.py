import pytest

from fairgate.policy.loading import load_policy
from fairgate.policy.loosening import loosenings
from fairgate.registry import installed
from tests.books import FOUR_FIFTHS, policy

BOTH = {"sex": {}, "age": {"bands": [25]}}


def found(old, new):
    metrics = installed().metrics
    policies = (load_policy(each, metrics).policy for each in (old, new))
    return [problem.message for problem in loosenings(*policies, metrics)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (policy(), policy(FOUR_FIFTHS | {"min": 0.7}), "from at least 0.8 to at least 0.7"),
        (policy(), policy(checks={"other": FOUR_FIFTHS}), "check 'gate' is removed"),
        (policy(protected=BOTH), policy(), "attribute 'age' is removed"),
        (policy(FOUR_FIFTHS | {"warn": {"min": 0.9}}), policy(), "`warn` widens"),
        (policy(), policy(weight="w"), "`weight` changes from unset to w"),
        (
            policy(
                FOUR_FIFTHS | {"when_uncertain": "block"}, statistics={"when_uncertain": "warn"}
            ),
            policy(statistics={"when_uncertain": "warn"}),
            "from block to warn",
        ),
    ],
)
def test_what_is_taken_away_is_found(old, new, message):
    assert message in found(old, new)[0]


def test_the_share_that_must_match_may_only_rise():
    unset, low, high = (
        policy(data={"protected": {"path": "people.csv", "key": "id"} | least})
        for least in ({}, {"min_matched": 0.5}, {"min_matched": 0.9})
    )
    assert found(low, high) == found(low, low) == found(policy(), low) == []
    for old, new in ((high, low), (unset, low), (low, unset)):
        assert "`min_matched` changes" in found(old, new)[0]


def test_another_spelling_or_another_subject_is_no_loosening():
    spelt_out = policy(
        FOUR_FIFTHS | {"by": "sex"},
        protected={"sex": {"column": "sex"}},
        decision={"column": "challenger", "favourable": 1},
        data="next-quarter.csv",
    )
    assert found(policy(), spelt_out) == found(spelt_out, policy()) == []
