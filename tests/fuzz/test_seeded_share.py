"""A seeded share of `python -m benchmarks.claim_fuzzer`."""

import pytest

from benchmarks.claim_fuzzer.generation import generate
from benchmarks.claim_fuzzer.judgement import Settings
from benchmarks.claim_fuzzer.summary import report
from benchmarks.claim_fuzzer.workers import outcomes

SETTINGS = Settings(seed=0)


@pytest.fixture(scope="module")
def results():
    return dict(outcomes(range(400), SETTINGS, jobs=1, limit=60))


def scripts(results, is_shown):
    return "\n".join(
        report(number, generate(SETTINGS.seed, number), outcome, SETTINGS)
        for number, outcome in results.items()
        if is_shown(outcome)
    )


def test_no_verdict_is_wrong(results):
    findings = scripts(results, lambda outcome: outcome.finding)
    assert not findings, findings


def test_false_claims_are_refuted(results):
    false = [outcome for outcome in results.values() if outcome.answer == "false"]
    false = [outcome for outcome in false if outcome.verdict != "refused"]
    assert len(false) >= 0.3 * len(results)
    refuted = sum(outcome.verdict == "refuted" for outcome in false)
    assert refuted >= 0.98 * len(false), scripts(results, lambda outcome: outcome.is_miss)
