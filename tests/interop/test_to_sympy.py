"""What rs.to_sympy gives for each kind of thing, against formulas written in sympy directly."""

import numpy as np
import pytest
import sympy

import rsvm_sym as rs
from rsvm_sym.errors import DataError, DerivationError, LimitError, ModelError
from rsvm_sym.interop.sympy_entries import _RULES
from rsvm_sym.language.assumptions import HasOptimum, IsCompact
from rsvm_sym.language.matrices import Spectrum
from rsvm_sym.language.node import Node
from rsvm_sym.language.uncertainty import Uncertain, UncertaintySet, WorstCase
from tests.interop.points import by_lambdify, by_substitution, point_of

m, n = rs.dims("m n")
i, j = rs.index("i", m), rs.index("j", m)
x, y, t = rs.data("x", m, n), rs.data("y", m, values=(-1, 1)), rs.data("t")
w, z = rs.variable("w", n), rs.variable("z", m)


def real(name):
    return sympy.Symbol(name, real=True)


T, W0, W1, Z0, Z1 = map(real, ["t", "w[0]", "w[1]", "z[0]", "z[1]"])


@pytest.mark.parametrize(
    ("symbol", "assumptions"),
    [
        (rs.variable("a"), {"real": True}),
        (rs.data("a", nonneg=True), {"nonnegative": True}),
        (rs.data("a", positive=True), {"positive": True}),
        (rs.data("a", at_least=2), {"positive": True}),
        (rs.data("a", at_least=-1), {"real": True}),
        (rs.data("a", values=(-1, 1)), {"integer": True, "nonzero": True}),
        (rs.data("a", values=(0, 0.5)), {"nonnegative": True}),
        (rs.data("a", values=(-2, -1)), {"integer": True, "negative": True}),
        (rs.data("a", values=(1, rs.inf)), {"extended_real": True}),
        (rs.exponent("a"), {"extended_real": True}),
    ],
)
def test_declarations_become_assumptions(symbol, assumptions):
    assert rs.to_sympy(symbol) == sympy.Symbol("a", **assumptions)


def test_a_psd_matrix_is_symmetric_with_no_negative_diagonal():
    S = rs.to_sympy(rs.data("S", n, n, psd=True), n=2)
    assert S.is_symmetric()
    assert [entry.is_nonnegative for entry in S] == [True, None, None, True]


def test_an_entry_is_not_the_scalar_with_a_subscript_in_its_name():
    assert rs.to_sympy(w[0] - rs.variable("w_0"), n=1) == W0 - real("w_0")


def test_free_indices_are_leading_axes_unless_they_are_given():
    assert rs.to_sympy(z[i] * w, m=2, n=1) == sympy.Matrix([[Z0 * W0], [Z1 * W0]])
    assert rs.to_sympy(z[i] * w, m=2, n=2, i=1) == sympy.Matrix([Z1 * W0, Z1 * W1])
    cube = rs.to_sympy(z[i] * x, m=2, n=3)
    assert (cube.shape, cube[1, 0, 2]) == ((2, 2, 3), Z1 * real("x[0,2]"))


def test_an_inner_sum_does_not_capture_an_outer_index():
    nested = rs.sum(z[i] * rs.sum(z[i] ** 2, i), i)
    assert sympy.expand(rs.to_sympy(nested, m=2) - (Z0 + Z1) * (Z0**2 + Z1**2)) == 0


def test_a_norm_of_any_order_can_be_given_its_order_later():
    dual = rs.to_sympy(rs.norm([3, -4], rs.dual_exponent(q)))
    assert [dual.subs(rs.to_sympy(q), order) for order in (1, 2, sympy.oo)] == [4, 5, 7]


def test_an_exponent_need_not_be_infinite():
    infinite = rs.to_sympy(rs.eq(q, rs.inf))
    assert [infinite.subs(rs.to_sympy(q), order) for order in (2, sympy.oo)] == [False, True]


def test_entropy_is_zero_at_zero():
    entropy = rs.to_sympy(rs.entropy(t))
    assert [entropy.subs(T, value) for value in (0, sympy.E)] == [0, -sympy.E]


def test_a_gradient_keeps_its_condition_of_smoothness():
    u = rs.variable("t")
    slope = rs.to_sympy(rs.grad(rs.pos(u), u))
    assert [slope.subs(T, value) for value in (-1, 0, 1)] == [0, sympy.nan, 1]


def test_a_guard_protects_what_is_undefined():
    assert rs.to_sympy(z[2], m=2) is sympy.nan
    assert rs.to_sympy(rs.cases((m > 2, z[2]), z[0]), m=2) == Z0
    assert rs.to_sympy(rs.implies(m > 2, z[2] > 0), m=2) is sympy.true
    assert rs.to_sympy(rs.sum(1 / (i - j), j, where=j < i), m=3) == sympy.Matrix([0, 2, 3]) / 2


a, p, v = rs.data("a"), rs.data("p", m, positive=True), rs.data("v", m)
q = rs.exponent("q")
best = rs.max(v[i], i, where=y[i] > 0)
class_total = rs.sum(v[i], i, where=y[i] > 0)


def flag(condition):
    return rs.cases((condition, 1), 0)


@pytest.mark.parametrize(
    ("node", "data", "value"),
    [
        (rs.max(i, i, where=y[i] > 0), {"y": [1, -1]}, 0),
        (rs.min(i, i, where=y[i] > 0), {"y": [-1, 1]}, 1),
        (rs.max(i * p[i], i, where=y[i] > 0), {"y": [1, -1], "p": [2, 3]}, 0),
        (rs.max(-p[i], i, where=y[i] > 0), {"y": [-1, 1], "p": [2, 3]}, -3),
        (rs.max(1 / v[i], i, where=v[i] < 0), {"v": [0, -2]}, -0.5),
        (rs.max(1 / i, i, where=y[i] > 0), {"y": [-1, 1]}, 1),
        (rs.sum(a, j, where=(a >= 0) | rs.eq(rs.max(a, i, where=i > 5), 0)), {"a": 2}, 4),
        (rs.cases(((a > 0) & (v[2] > 0), 1), 7), {"a": -1, "v": [0, 0]}, 7),
        (1 / rs.sum(a, i, where=a < 0), {"a": -1}, -0.5),
        (flag(best > 0), {"v": [-1, 2], "y": [1, -1]}, 0),
        (flag(best > 0), {"v": [-1, 2], "y": [1, 1]}, 1),
        (flag((a > 0) | (best > 0)), {"a": 1, "v": [-1, -2], "y": [-1, -1]}, 1),
        (flag(1 / class_total > a), {"a": 0.25, "v": [2, 6], "y": [1, -1]}, 1),
        (flag(1 / class_total > a), {"a": 0.25, "v": [2, 6], "y": [1, 1]}, 0),
        (rs.cases((t > 0, rs.pos(rs.log(a))), 5), {"a": -1, "t": 0}, 5),
        (rs.cases((t > 0, rs.huber(1 / a)), 5), {"a": 0, "t": 0}, 5),
        (rs.entropy(rs.cases((t > 0, 1 / a), 1)), {"a": 0, "t": 0}, 0),
        ((a <= 0) | (rs.log(a) <= a), {"a": -1}, True),
        ((a > 0) & (rs.sqrt(a) <= 2), {"a": -1}, False),
        (rs.exists(1 / v[i] > 0, i), {"v": [0, 2]}, True),
        (rs.forall(1 / v[i] > 0, i), {"v": [0, -2]}, False),
        ((a > 0) | (a**t > 0), {"a": 0, "t": 0}, True),
        ((t < 0) | (a**t > 0), {"a": 0, "t": -1}, True),
        ((t < 1) | (rs.norm(v, t) > 9), {"t": 0, "v": [0, 1]}, True),
        (flag((a > 0) | (rs.norm(v, q) > 1)), {"a": 0, "q": rs.inf, "v": [1, 1]}, 0),
        (flag(rs.dual_exponent(q) > 2), {"q": 1}, 1),
    ],
    ids=str,
)
def test_a_guarded_formula_keeps_its_value(node, data, value):
    assert rs.evaluate(node, m=2, **data) == value
    formula = rs.to_sympy(node, m=2)
    point = point_of({symbol: data[symbol.name] for symbol in node.symbols}, {"m": 2})
    assert by_substitution(formula, point) == [value] * 3
    assert by_lambdify(formula, point) == by_lambdify(formula, point, "math") == value


def test_a_guarded_maximum_has_the_derivative_of_its_winner():
    labels, entries = rs.to_sympy(y, m=3), rs.to_sympy(v, m=3)
    slope = rs.to_sympy(best, m=3).diff(entries[0])
    assert slope.subs(zip([*labels, *entries], [1, -1, -1, 1, 2, 3], strict=True)) == 1


def test_a_maximum_of_nothing_is_nan():
    assert rs.to_sympy(best, m=1).subs(rs.to_sympy(y[0], m=1), -1) is sympy.nan


def test_a_branch_is_written_plainly():
    assert rs.to_sympy(rs.cases((t > 0, rs.log(t) / t), 0)) == sympy.Piecewise(
        (sympy.log(T) / T, T > 0), (0, True)
    )


def test_a_compound_condition_does_not_hold_where_it_is_undefined():
    assert rs.to_sympy((t > 5) | (rs.log(t) > 0)).subs(T, -3) is sympy.false


def test_conditions_hold_for_every_index_and_entry():
    assert rs.to_sympy(z[i] >= t, m=2) == (Z0 >= T) & (Z1 >= T)
    assert rs.to_sympy(rs.ne(w, 0), n=2) == sympy.Ne(W0, 0) | sympy.Ne(W1, 0)
    assert rs.to_sympy({"mine": (w > 0) & (t < 1)}, n=2) == {"mine": [W0 > 0, W1 > 0, T < 1]}


def test_a_kkt_system_has_its_side_conditions_and_subgradients():
    system = rs.minimize(abs(w[0]) - rs.log(w[1])).subs({n: 2}).kkt()
    converted, g = rs.to_sympy(system), real("g")
    assert converted["subgradient g"] == [g >= -1, g <= 1, sympy.Eq(g * W0, abs(W0))]
    assert (W1 > 0) in converted["side conditions"]


def test_a_robust_problem_becomes_its_counterpart():
    delta = rs.uncertain("delta", n, within=rs.ball(2, t))
    problem = rs.to_sympy(rs.maximize(rs.sum(w), alpha=(x[i] + delta) @ w <= 1), m=2, n=1)
    assert problem[:3] == ("maximize", W0, [W0])
    assert [row.subs(T, 3) for row in problem.constraints["alpha"]] == [
        real(f"x[{row},0]") * W0 + 3 * abs(W0) <= 1 for row in range(2)
    ]
    assert problem.side_conditions == [T >= 0]


def test_a_worst_case_is_undefined_for_an_empty_set():
    worst = rs.to_sympy(rs.support(rs.ball(2, t), [3, 4]))
    assert [worst.subs(T, radius) for radius in (2, -1)] == [10, sympy.nan]


cube_root = rs.Atom(name="cbrt", value=np.cbrt, derivative=lambda v: v ** (-2 / 3) / 3)
nearest = rs.minimize(rs.norm(w - t))


@pytest.mark.parametrize(
    ("thing", "sizes", "error", "message"),
    [
        (w, {}, DataError, "n=2"),
        (w, {"n": 0}, DataError, "at least 1"),
        (w, {"n": 2.0}, DataError, "integer"),
        (z[i], {"m": 2, "i": 2}, DataError, "from 0 to 1"),
        (t * w, {"n": 2, "t": 3}, DataError, "t is a symbol"),
        (nearest, {"n": 2, "t": 3}, DataError, "t is a symbol"),
        (t + rs.variable("t"), {}, ModelError, "two different symbols"),
        (z[2] > 0, {"m": 2}, ModelError, "undefined at these sizes"),
        (rs.cases((rs.sum(z[i], i, where=y[i] > 0) > 0, 1), 0), {"m": 30}, LimitError, "cases"),
        (cube_root(t), {}, ModelError, "your atom cbrt"),
        (rs.convex_function("r", n)(w), {"n": 2, "r_pieces": 1}, ModelError, "any convex"),
        (nearest.optimum()["w"], {"n": 2}, ModelError, "an optimum"),
        (rs.subgradient(w, rs.norm(w) + w @ w, w), {"n": 2}, ModelError, "bare norm"),
        (rs.uncertain("d", within=rs.ball(2, 1)), {}, DerivationError, "rs.worst_case"),
        (rs.ball(2, 1), {}, ModelError, "rs.support"),
        (rs.holds(t > 0), {}, ModelError, "a claim"),
        ("t + 1", {}, ModelError, "not a number or an expression"),
    ],
)
def test_what_has_no_stock_form_is_refused(thing, sizes, error, message):
    with pytest.raises(error, match=message):
        rs.to_sympy(thing, **sizes)


def test_every_kind_of_node_has_a_rule_or_is_worked_out_first():
    def leaves(kind):
        own = [k for k in kind.__subclasses__() if k.__module__.startswith("rsvm_sym.language")]
        return {leaf for child in own for leaf in leaves(child)} if own else {kind}

    worked_out = {Uncertain, WorstCase, *leaves(UncertaintySet)}
    assert leaves(Node) - _RULES.keys() == {*worked_out, HasOptimum, IsCompact, Spectrum}
