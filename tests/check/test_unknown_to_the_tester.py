"""What the tester does not know, it neither passes nor refutes."""

import pytest

import rsvm_sym as rs
from rsvm_sym.check.grading import grade, replay
from rsvm_sym.check.smt_terms import NotAlgebraic, SmtTerms
from rsvm_sym.claims.claim import Claim, Holds
from rsvm_sym.errors import ModelError
from rsvm_sym.language.conditions import TRUE, Condition, Relation
from rsvm_sym.language.expression import Elementwise
from rsvm_sym.language.linear import Reduction
from rsvm_sym.numbers.instance import Instance

i = rs.index("i", 3)
a, x, t = rs.data("a"), rs.data("x", 3), rs.variable("t")


class Floor(Elementwise):
    pass


class Median(Reduction):
    pass


class Xor(Condition):
    pass


UNKNOWN = {
    "⊑": Relation.make((a + 1, a), ("⊑",)),
    "Floor": rs.eq(Floor.make((a,)), a),
    "Median": Median.make((x[i], TRUE, i)) >= x[0],
    "Xor": Xor.make((a >= 0, a <= 0)),
}


def nearest_to(condition):
    return rs.minimize((t - rs.cases((condition, 1), 0)) ** 2)


PLACES = {
    "claimed": Holds,
    "denied": lambda c: Holds(~c),
    "given": lambda c: Holds(a > a, given=(c,)),
    "under an optimum": lambda c: Holds(nearest_to(c).optimum()[t] >= 0.5),
    "in a problem": lambda c: rs.same_value(nearest_to(c), rs.minimize(t**2)),
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("name", UNKNOWN)
def test_it_gets_no_grade(name, place):
    verdict = grade(PLACES[place](UNKNOWN[name]), examples=5, prove=False)
    assert verdict.status == "unknown"
    assert "cannot be tested" in verdict.reason


@pytest.mark.parametrize("name", ["⊑", "Median"])
def test_no_witness_refutes_it(name):
    with pytest.raises(ModelError, match=f"no rule for {name}"):
        replay(Holds(~UNKNOWN[name]), {"a": 1, "x": [1, 2, 3]})


@pytest.mark.parametrize("name", UNKNOWN)
def test_it_has_no_form_for_z3(name):
    with pytest.raises((NotAlgebraic, ModelError)):
        SmtTerms(Instance({}, {})).value(UNKNOWN[name])


def test_an_unknown_kind_of_claim_is_refused():
    with pytest.raises(ModelError, match="no kind of claim"):
        grade(Claim())
