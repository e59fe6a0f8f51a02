"""z3 runs apart, so that its death is no more than an unknown answer."""

import os
from fractions import Fraction

import pytest

import rsvm_sym as rs
from rsvm_sym.smt import client

HALF = "(declare-const x Real) (assert (= (* 2 x) 1))"


def ask(script, **options):
    return client.ask(script, 100_000, 5, **options)


def test_models_and_cores_come_back():
    assert ask(HALF).model == {"x": Fraction(1, 2)}
    root = "(declare-const x Real) (assert (= (* x x) 2)) (assert (> x 0))"
    assert ask(root).model == {"x": ((-2, 0, 1), 2)}
    assert ask(HALF + "(assert (> x 0)) (assert (> x 1))", optional=2).core == [1]
    assert ask(HALF + "\n(assert (> x 1))\n(check-sat)\n", optional=1).core == [0]


def test_a_process_that_has_died_is_replaced():
    ask(HALF)
    for server in client._idle[os.getpid()]:
        server.process.kill()
    assert ask(HALF).model == {"x": Fraction(1, 2)}


def test_a_question_that_kills_z3_has_no_answer(monkeypatch):
    reply = client._Server.reply

    def dying(server, question, seconds):
        server.process.kill()
        server.process.wait()
        return reply(server, question, seconds)

    monkeypatch.setattr(client._Server, "reply", dying)
    assert ask(HALF) == client.SmtAnswer()
    t = rs.data("t")
    assert rs.check(rs.holds(t**2 >= 2 * t - 1), examples=5).status == "tested"


def test_a_malformed_script_is_an_error_and_not_an_answer():
    with pytest.raises(rs.Error, match="z3 refused"):
        ask("(assert (> undeclared 0))")


def test_nested_roots_on_which_z3_corrupts_a_shared_context():
    t, theta = rs.data("t"), rs.data("theta", at_least=0, at_most=1)
    a, b = rs.sqrt(1 - theta), rs.huber(t)
    assert rs.check(rs.holds(rs.sqrt(a + b) <= rs.sqrt(a) + rs.sqrt(b)), examples=5).meets("tested")


def test_a_core_loses_what_it_can_spare():
    bounds = "".join(
        f"(assert {a})" for a in ("(> x y)", "(> y z)", "(> z 0)", "(> x 0)", "(< x 0)")
    )
    script = "".join(f"(declare-const {v} Real)" for v in "xyz") + bounds
    assert ask(script, optional=5, effort_to_spare=10_000).core in ([3, 4], [0, 1, 2, 4])
