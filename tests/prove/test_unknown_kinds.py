"""What the prover does not know, it does not read as something that it knows."""

from dataclasses import dataclass

import pytest

import rsvm_sym as rs
from rsvm_sym.claims.claim import Claim, Holds
from rsvm_sym.claims.hints import Hint
from rsvm_sym.claims.side_conditions import side_conditions
from rsvm_sym.claims.statement import formulas_of
from rsvm_sym.errors import ModelError
from rsvm_sym.language.conditions import TRUE, Condition, Relation
from rsvm_sym.language.expression import Elementwise, constant
from rsvm_sym.language.indexing import Entry
from rsvm_sym.language.linear import Reduction
from rsvm_sym.prove.search import attempt
from rsvm_sym.prove.statement.formulas import Formulation
from rsvm_sym.prove.statement.problems import strictly
from rsvm_sym.prove.sums import sum_termwise

(m,) = rs.dims("m")
i = rs.index("i", m)
a, x = rs.data("a"), rs.data("x", m)


class Floor(Elementwise):
    pass


class Median(Reduction):
    pass


class Xor(Condition):
    pass


@dataclass(frozen=True, eq=False, repr=False)
class Bounded(Claim):
    pass


def beyond(left, right):
    return Relation.make((left, right), ("⊑",))


# Each is true if its new part is read as the nearest old one.
UNKNOWN = {
    "⊑": beyond(a + 1, a),
    "Floor": rs.eq(Floor.make((a,)), a),
    "Median": Median.make((x[i], TRUE, i)) >= x[0],
    "Xor": Xor.make((a >= 0, a <= 0)),
}


@pytest.mark.parametrize("name", UNKNOWN)
def test_it_has_no_formula(name):
    with pytest.raises(ModelError, match=f"no rule for {name}"):
        Formulation().term(UNKNOWN[name])


@pytest.mark.parametrize("name", UNKNOWN)
def test_nothing_is_proved_of_it_or_from_it(name):
    for claim in (Holds(UNKNOWN[name]), Holds(a + 1 > a, given=(UNKNOWN[name],))):
        verdict = attempt(claim).verdict
        assert verdict.status == "unknown"
        assert name in verdict.stuck


def test_an_unknown_position_has_no_formula():
    with pytest.raises(ModelError, match="no rule for Plus"):
        Formulation().term(Entry.make((x, i + 1)))


def test_an_unknown_relation_is_not_summed_and_has_no_interior():
    whole = beyond(rs.sum(x[i] ** 2 + 1, i), constant(0))
    for step in (lambda: sum_termwise(None, whole), lambda: strictly(whole)):
        with pytest.raises(ModelError, match="no rule for ⊑"):
            step()


def test_an_unknown_kind_of_claim_has_no_proof_formulas_or_side_conditions():
    assert attempt(Bounded()).verdict.status == "unknown"
    with pytest.raises(ModelError, match="Bounded is no kind of claim"):
        formulas_of(Bounded())
    with pytest.raises(TypeError, match="Bounded"):
        side_conditions(Bounded())


def test_an_unknown_hint_is_not_passed_over():
    verdict = attempt(Holds(a + 1 > a, hints=(Hint(),))).verdict
    assert verdict.status == "unknown"
    assert "no kind of hint" in verdict.stuck


v = rs.variable("v", m)


@pytest.mark.parametrize("cost", [Floor.make((v[0],)), Median.make((v[i] ** 2, TRUE, i))])
def test_an_unknown_operation_is_not_proved_convex(cost):
    assert attempt(rs.convex(rs.minimize(cost))).verdict.status == "unknown"
