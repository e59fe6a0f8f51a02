"""Each class of node against each pass: a pass has a rule for it, or raises."""

from random import Random

import numpy as np
import pytest

import rsvm_sym as rs
from rsvm_sym.calculus.disciplined.problems import disciplined
from rsvm_sym.calculus.membership import Auxiliaries, require_member
from rsvm_sym.calculus.monotonicity import trend
from rsvm_sym.calculus.scope import Scope
from rsvm_sym.check.audit.set_points import farthest
from rsvm_sym.check.instances.random_instances import drawn_values
from rsvm_sym.derive.support_function import own_conditions, support_function
from rsvm_sym.errors import Error
from rsvm_sym.language.annotations import OfKnownSign
from rsvm_sym.language.assumptions import HasOptimum, IsCompact
from rsvm_sym.language.conditions import TRUE, Condition, Relation
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.linear import Reduction
from rsvm_sym.language.node import Computed, Node
from rsvm_sym.language.program import Optimal, UniqueOptimum
from rsvm_sym.language.signs import bounds
from rsvm_sym.language.symbols import sizes_in
from rsvm_sym.language.uncertainty import UncertaintySet
from rsvm_sym.numbers.elementary import lowered
from rsvm_sym.numbers.evaluation import evaluate
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.point import Point
from rsvm_sym.numbers.undecided import Outside
from rsvm_sym.prove.forms import Translator

(n,) = rs.dims("n")
k = rs.index("k", n)
t, w, A = rs.variable("t"), rs.variable("w", n), rs.data("A", n, n)
q, delta = rs.exponent("q"), rs.uncertain("delta", n, within=rs.ball(2, 1))
SQUARES = rs.Atom(
    name="squares", argument="vector", value=lambda v: v @ v, derivative=lambda v: 2 * v
)
BALL = rs.ball(2, 1)
SETS = [
    *(BALL, rs.box(0, 1), rs.ellipsoid(A), rs.polyhedron(A, 1), rs.budget(1)),
    *(rs.convex_set("U", n), BALL + BALL, BALL & rs.box(0, 1), rs.shared_budget(2, 1)),
    rs.uncertain("rows", n, n, within=BALL).args[0],
]
FORMULAS = [
    *(t + n, t * w[k], t**3, abs(t), rs.max(t, 1), rs.cases((t > 0, t), 0), rs.exp(t)),
    *(rs.stack(w[k] + k, k), A.T @ w, rs.dual_exponent(q), rs.sum(w), rs.max(w), SQUARES(w)),
    *(rs.norm([t, 1]), rs.define("u", t), rs.grad(abs(t), t), rs.worst_case(delta @ w, delta)),
    *(rs.convex_function("f", n)(w), TRUE, (t > 0) & ~rs.forall(w[k] > 0, k) | (t < 1)),
    rs.subgradient(w, rs.norm(w), w),
    rs.convex_function("g", n, smooth=1).grad(w),
    OfKnownSign.make((t, t > 0), (1, True)),
    *(rs.trace(A), rs.inner(A, A), rs.diag(A), rs.diag(w), rs.ones(n), rs.inv(A), rs.sign(t)),
    *(rs.block([[A, w], [w.T, t]]), w[n - 1 - k], *domain(rs.inv(A)), t * (n + 1)),
    rs.sum(rs.data("longer", n + 1)) + rs.index("j", n + 1).size,
]
SAMPLES = {type(part): part for node in (*SETS, *FORMULAS[::-1]) for part in node.walk()}


def normal_form(node):
    stated = node if isinstance(node, Condition) else rs.eq(node, 0)
    return Translator([]).polynomial(rs.forall(stated, *stated.free_indices))


def instance_for(node):
    sizes = dict.fromkeys((n, *sizes_in(node)), 2)
    drawn = [s for s in node.symbols if s.role in ("data", "variable")]
    return Instance(sizes, drawn_values(drawn, sizes, Random(0)))


def in_balls(node):
    return Point.of(instance_for(lowered(node)), rigorous=True)[lowered(node)]


def farthest_point(region):
    ones = np.ones((1, *[2] * len(direction(region).shape)))
    return farthest(region, ones, Point.of(instance_for(region), rigorous=False), ())


def direction(region):
    return A if region in SETS[-2:] else w


ON_FORMULAS = {
    "text": str,
    "latex": rs.latex,
    "domain": domain,
    "trend": lambda node: [trend(node, k) for k in range(len(node.args))],
    "normal form": normal_form,
    "floats": lambda node: evaluate(node, instance_for(node)),
    "balls": in_balls,
    "sympy": lambda node: rs.to_sympy(node, **{size.name: 2 for size in sizes_in(node)}),
}
ON_EXPRESSIONS = {
    "signs": bounds,
    "gradient": lambda node: rs.grad(rs.sum(node) if node.shape else node, t),
    "convexity": lambda node: disciplined(rs.minimize(node).program),
}
ON_SETS = {
    "text": str,
    "conditions": own_conditions,
    "support": lambda r: support_function(r, direction(r), "d", Auxiliaries(set()), Scope()),
    "membership": lambda r: require_member(r, direction(r), Auxiliaries(set())),
    "farthest": farthest_point,
}


def passes_over(node):
    if isinstance(node, UncertaintySet):
        return ON_SETS
    return ON_FORMULAS | (ON_EXPRESSIONS if isinstance(node, Expression) else {})


def concrete_classes(base):
    own = [kind for kind in base.__subclasses__() if kind.__module__.startswith("rsvm_sym")]
    return {found for kind in own for found in concrete_classes(kind)} or {base}


def test_every_class_has_a_sample():
    # These speak of a problem or of a set as a whole, and have no value to work on.
    apart = {Optimal, UniqueOptimum, HasOptimum, IsCompact}
    missing = concrete_classes(Node) - SAMPLES.keys() - apart
    assert {c for c in missing if not (issubclass(c, Computed) or c.__name__[0] == "_")} == set()


@pytest.mark.parametrize("node", SAMPLES.values(), ids=lambda node: type(node).__name__)
def test_each_pass_has_a_rule_for_each_class(node):
    if node == delta:
        node = rs.worst_case(delta[0], delta)
    for name, run in passes_over(node).items():
        # A pass may refuse a node for a reason of its own, such as a lack of convexity.
        try:
            run(node)
        except Outside:
            assert isinstance(node, UncertaintySet)
        except Error as error:
            assert "no rule" not in str(error), name


class NewExpression(Expression):
    pass


class NewReduction(Reduction):
    pass


class NewCondition(Condition):
    pass


class NewSet(UncertaintySet):
    pass


STRANGERS = {
    "expression": NewExpression.make((t,)),
    "reduction": NewReduction.make(rs.sum(t * w[k], k).args),
    "condition": NewCondition.make((t,)),
    "operator": Relation.make((t, t + 1), ("⊑",)),
    "set": NewSet.make(BALL.args),
}


@pytest.mark.parametrize(
    ("stranger", "name"),
    [(kind, name) for kind, node in STRANGERS.items() for name in passes_over(node)],
)
def test_each_pass_raises_on_what_it_does_not_know(stranger, name):
    node = STRANGERS[stranger]
    with pytest.raises(Error):
        passes_over(node)[name](node)


def test_a_constraint_knows_its_cone():
    problem = rs.minimize(t, low=t >= 0, high=t <= 1, level=rs.eq(w, 0))
    assert [c.cone for c in problem.program.constraints] == ["nonnegative", "nonnegative", "zero"]
    with pytest.raises(Error):
        rs.minimize(t, stranger=STRANGERS["operator"])
