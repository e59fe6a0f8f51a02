"""A proved claim stays proved when parts of it are written in other, equal ways."""

from dataclasses import replace

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import rsvm_sym as rs
from rsvm_sym.atoms.norm import Norm
from rsvm_sym.check.grading import grade
from rsvm_sym.claims.rewriting import Rewriting
from rsvm_sym.language.arithmetic import Power
from rsvm_sym.language.conditions import Relation, relation
from rsvm_sym.language.indexing import fresh_indices
from rsvm_sym.language.linear import Dot
from rsvm_sym.language.piecewise import Abs
from rsvm_sym.language.program import Optimal
from rsvm_sym.language.signs import is_positive

m, n = rs.dims("m n")
k = rs.index("k", n)
u, v, A, b = rs.data("u", n), rs.data("v", n), rs.data("A", m, n), rs.data("b", m)
p, lam = rs.data("p", n, positive=True), rs.data("lam", positive=True)
x, nu = rs.variable("x", n), rs.variable("nu", m)


def equal_forms(node):
    if isinstance(node, Norm):
        vector, (j,) = node.operand, fresh_indices(node.operand.shape, node)
        if node == rs.norm(vector, 1):
            yield from (rs.sum(abs(vector[j]), j), rs.sum(abs(vector)))
        elif node == rs.norm(vector, rs.inf):
            yield rs.max(abs(vector[j]), j)
    elif isinstance(node, Power) and isinstance(node.base, Norm):
        vector, (j,) = node.base.operand, fresh_indices(node.base.operand.shape, node)
        if node == rs.norm(vector) ** 2:
            yield from (rs.dot(vector, vector), rs.sum(vector[j] ** 2, j))
    elif isinstance(node, Dot) and not node.shape:
        (j,) = fresh_indices(node.left.shape, node)
        yield from (rs.sum(node.left[j] * node.right[j], j), rs.dot(node.right, node.left))
    elif isinstance(node, Abs) and not node.shape:
        yield rs.max(node.args[0], -node.args[0])
    elif getattr(node, "atom", None) is rs.entropy and is_positive(node.operand):
        yield -node.operand * rs.log(node.operand)
    elif isinstance(node, Relation):
        yield relation(node.sign, node.left - node.right, 0)
        yield relation(node.sign, -node.right, -node.left)
        at = fresh_indices(node.operand_shape, node)
        yield node.map(lambda side: side[at] if side.shape else side)


class Respelling(Rewriting):
    def __init__(self, random):
        super().__init__()
        self.random = random

    def _program(self, program):
        rows = [(c.name, self.node(c.relation)) for c in program.constraints]
        sense = rs.minimize if program.sense == "minimize" else rs.maximize
        return replace(
            sense(self.node(program.objective), **dict(rows)).program, serial=program.serial
        )

    def node(self, node):
        if isinstance(node, Optimal):
            return next(
                s for s in self.program(node.program).optimum.values() if s.name == node.name
            )
        if isinstance(node, Power) and (forms := [*equal_forms(node)]):
            return self.random.choice([node, *forms])
        node = node.map(self.node)
        return self.random.choice([node, *equal_forms(node)])


def claims():
    shrunk = rs.minimize(rs.norm(x - v) ** 2 / 2 + lam * rs.norm(x, 1)).optimum()["x"]
    lasso = rs.minimize(rs.norm(b - A @ x) ** 2 / 2 + lam * rs.norm(x, 1))
    gain = lam * rs.dot(b, nu) - lam**2 * rs.norm(nu) ** 2 / 2
    return {
        "norms": rs.holds(rs.norm(u, 1) ** 2 <= n * rs.norm(u) ** 2),
        "hoelder": rs.holds(rs.dot(u, v) <= rs.norm(u, 1) * rs.norm(v, rs.inf)),
        "entropy": rs.holds(rs.sum(rs.entropy(p[k]), k) <= rs.log(n), given=[rs.eq(rs.sum(p), 1)]),
        "threshold": rs.holds(rs.eq(shrunk[k], rs.pos(v[k] - lam) - rs.pos(-v[k] - lam))),
        "orthant": rs.holds(
            rs.eq(rs.minimize(rs.norm(x - v) ** 2, mu=x >= 0).optimum()["x"], rs.pos(v))
        ),
        "unique": rs.unique(rs.minimize(rs.norm(b - A @ x) ** 2 + lam * rs.norm(x) ** 2), of=x),
        "dual": rs.same_value(lasso, rs.maximize(gain, ball=rs.norm(A.T @ nu, rs.inf) <= 1)),
    }


@pytest.mark.parametrize("name", [*claims()])
@settings(max_examples=5, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(st.randoms(use_true_random=True))
def test_it_stays_proved(name, random):
    claim = Respelling(random).fields_of(claims()[name])
    verdict = grade(claim, test=False)
    assert verdict.status == "proved", f"{claim}\n{verdict.stuck}"
