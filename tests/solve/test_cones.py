"""Each cone against each operation of the contract. The checker says what is in a cone."""

import re
from fractions import Fraction as F
from pathlib import Path

import cvxpy as cp
import numpy as np
import pytest
from scipy.linalg import null_space

import rsvm_sym as rs
from rsvm_sym.errors import ModelError
from rsvm_sym.solve.cones import KINDS, ConeRows, geometry, is_polyhedral, leading_cones
from rsvm_sym.solve.cones.contract import CurvedCone, Geometry, LinearCone, RayFacedCone
from rsvm_sym.solve.conic import Cone, ConicProgram
from rsvm_sym.solve.exact.checker import Checker
from rsvm_sym.solve.exact.program import RationalProgram
from rsvm_sym.solve.interior_point import solve_conic

TRIANGLE = [[0, 1, 3], [1, 2, 4], [3, 4, 5]]
# A cone of each kind, and cvxpy's own statement that s is in it.
EXAMPLES = {
    "zero": (Cone("zero", 3), lambda s: s == 0),
    "nonneg": (Cone("nonneg", 3), lambda s: s >= 0),
    "soc": (Cone("soc", 4), lambda s: cp.SOC(s[0], s[1:])),
    "psd": (Cone("psd", 6), lambda s: cp.bmat([[s[k] for k in row] for row in TRIANGLE]) >> 0),
    "exp": (Cone("exp", 3), lambda s: cp.ExpCone(s[0], s[1], s[2])),
    "power": (Cone("power", 3, F(1, 4)), lambda s: cp.PowCone3D(s[0], s[1], s[2], 0.25)),
}
# A smooth point of each curved cone's boundary, and a point where only its flat face will do.
BOUNDARY = {"soc": [7, 2, -3, 6], "exp": [2, 2, 2 * np.e], "power": [16, 1, -2]}
BOUNDARY["psd"] = [1, 2, 4, -1, -2, 1]  # vvᵀ for v = (1, 2, −1)
EDGE = {"soc": [0, 0, 0, 0], "exp": [-1, 0, 2], "power": [3, 0, 0], "psd": [0] * 6}
CURVED = [kind for kind in KINDS if issubclass(KINDS[kind], CurvedCone)]
PACKAGE = Path(rs.__file__).parent

each_kind, each_curved = (pytest.mark.parametrize("kind", kinds) for kinds in (KINDS, CURVED))


def example(kind):
    return geometry(EXAMPLES[kind][0])


def points(shape, count=200):
    """Few matrices are semidefinite by chance, so every other one has a larger diagonal."""
    drawn = np.random.default_rng(0).normal(size=(count, shape.cone.size))
    if shape.cone.kind == "psd":
        drawn[1::2, np.diag(TRIANGLE)] += 1.5
    return drawn


def contains(shape, s):
    checker = Checker(RationalProgram((), (), F(0), (), (), ()))
    return checker.contains(shape.cone, [F(entry) for entry in s])


def projection(kind, point):
    s = cp.Variable(len(point))
    cp.Problem(cp.Minimize(cp.sum_squares(s - point)), [EXAMPLES[kind][1](s)]).solve("CLARABEL")
    return s.value


@each_kind
def test_a_cone_states_every_fact(kind):
    shape = example(kind)
    family = CurvedCone if kind in CURVED else LinearCone
    facts = [*Geometry.__annotations__, *family.__annotations__]
    assert isinstance(shape, family) and [f for f in facts if not hasattr(shape, f)] == []


@each_curved
def test_its_inward_point_is_inside_the_cone_and_its_dual(kind):
    shape = example(kind)
    assert all(contains(shape, shape.inward + step / 100) for step in points(shape))
    assert all(shape.inward @ s > 0 for s in points(shape, 2000) if contains(shape, s))


@each_kind
def test_it_is_read_from_cvxpy(kind):
    cone, statement = EXAMPLES[kind]
    s = cp.Variable(cone.size)
    data = cp.Problem(cp.Minimize(s[0]), [statement(s)]).get_problem_data("CLARABEL")[0]
    assert leading_cones(data["dims"]) == (cone,)


@each_kind
def test_clarabel_projects_on_the_same_cone(kind):
    cone = EXAMPLES[kind][0]
    identity, zero = np.eye(cone.size), np.zeros(cone.size)
    for point in points(geometry(cone), 5):
        answer = solve_conic(ConicProgram(identity, -point, 0.0, -identity, zero, (cone,)))
        assert answer.raw.x == pytest.approx(projection(kind, point), abs=1e-3)


def test_rows_know_their_cone():
    rows = ConeRows([Cone("nonneg", 1), Cone("soc", 2), Cone("zero", 1)])
    assert rows.signed.tolist() == [True, False, False, False]
    assert rows.equal.tolist() == [False, False, False, True]
    assert [(shape.cone, block) for shape, block in rows.curved] == [(Cone("soc", 2), slice(1, 3))]


@each_curved
def test_depth_is_positive_just_inside(kind):
    shape, boundary = example(kind), np.array(BOUNDARY[kind], dtype=float)
    inside = [contains(shape, s) for s in points(shape)]
    assert [shape.depth(s) > 0 for s in points(shape)] == inside and 0 < sum(inside) < 200
    assert shape.depth(boundary) == pytest.approx(0, abs=1e-12)
    assert shape.depth(boundary, margin=1e-3) < -1e-4
    assert (points(shape)[inside][:, shape.signed_rows] >= 0).all()


@each_curved
def test_the_dual_cone_is_what_projects_to_zero_when_negated(kind):
    shape = example(kind)
    clear = [z for z in points(shape) if abs(shape.depth(z, dual=True)) > 0.1]
    for is_inside in (True, False):
        chosen = [z for z in clear if (shape.depth(z, dual=True) > 0) == is_inside][:8]
        assert {np.linalg.norm(projection(kind, -z)) < 1e-3 for z in chosen} == {is_inside}


@pytest.mark.parametrize("kind", [k for k in KINDS if issubclass(KINDS[k], RayFacedCone)])
def test_derivatives_match_differences(kind):
    shape, s = example(kind), np.array(BOUNDARY[kind], dtype=float)
    gradient, hessian = shape.derivatives(s)
    for k, h in enumerate(1e-5 * np.eye(len(s))):
        slope = (shape.depth(s + h) - shape.depth(s - h)) / 2e-5
        bend = (shape.derivatives(s + h)[0] - shape.derivatives(s - h)[0]) / 2e-5
        assert [gradient[k], *hessian[k]] == pytest.approx([slope, *bend], abs=1e-7)
    assert shape.is_round == np.allclose(gradient * s[0], [s[0], *-s[1:]])


@each_curved
def test_tangents_touch_the_cone_and_cut_off_what_is_outside(kind):
    shape, s = example(kind), np.array(BOUNDARY[kind], dtype=float)
    inside = np.array([point for point in points(shape) if contains(shape, point)])
    for normal in shape.tangents(s):
        assert normal @ s == pytest.approx(0, abs=1e-9) and (inside @ normal > 0).all()
    outside = s - 0.01 * shape.inward
    assert min(normal @ outside for normal in shape.tangents(outside)) < 0


@each_curved
def test_a_contact_holds_to_second_order_and_recovers_its_price(kind):
    shape, s = example(kind), np.array(BOUNDARY[kind], dtype=float)
    z = 3 * next(iter(shape.tangents(s)))
    tight = 2 if kind == "psd" else 1
    assert shape.ranks(s, z, 1e-9) == (tight, 1) and shape.ranks(s, 0 * z, 1e-9) == (tight, 0)
    assert shape.ranks(s + shape.inward, 0 * z, 1e-9) == (0, 0)
    contact = shape.contact(s, z, (tight, 1))
    assert contact.misses == pytest.approx(np.zeros(tight * (tight + 1) // 2), abs=1e-12)
    assert contact.price == pytest.approx(z)
    assert np.linalg.matrix_rank([*contact.pushes, z], 1e-9) == 1
    for step in (
        1e-4 * points(shape, 5) @ null_space(contact.normals) @ null_space(contact.normals).T
    ):
        # Along the boundary z·s is least at the contact, and rises as the bend says.
        moved = s + step
        for _ in range(3):
            there = shape.contact(moved, z, (tight, 1))
            moved = moved - np.linalg.pinv(there.normals) @ there.misses
        assert shape.depth(moved) == pytest.approx(0, abs=1e-13)
        assert z @ moved == pytest.approx(-step @ contact.bend @ step / 2, rel=1e-2, abs=1e-13)


@each_curved
def test_a_ray_is_a_face_with_room_down_to_zero(kind):
    shape, s = example(kind), np.array(BOUNDARY[kind], dtype=float)
    for dual, point in ((False, s), (True, next(iter(shape.tangents(s))))):
        rates = np.column_stack([point, shape.inward])
        along, across = abs(shape.off_its_face(point, rates, 1e-9, dual=dual)).max(axis=0)
        assert along < 1e-9 and across > 0.01
        assert shape.room_in_face(point, -point / 4, 1e-9, dual=dual) == pytest.approx(4)
        assert shape.room_in_face(point, point, 1e-9, dual=dual) == np.inf


def test_a_matrix_of_rank_two_moves_within_its_range():
    shape, s = example("psd"), np.array([4.0, 0, 1, 0, 0, 0])
    leaves = abs(shape.off_its_face(s, np.eye(6), 1e-9, dual=False)).max(axis=0) > 0
    assert leaves.tolist() == [False, False, False, True, True, True]
    # [[4, t], [t, 1]] ⪰ 0 up to t = 2, and a multiplier's row is twice its entry.
    rooms = [shape.room_in_face(s, np.eye(6)[1], 1e-9, dual=dual) for dual in (False, True)]
    assert rooms == pytest.approx([2, 4])


@each_curved
def test_flat_faces_lie_in_the_cone(kind):
    shape = example(kind)
    dual_map = np.eye(shape.cone.size, dtype=int) if shape.dual_map is None else shape.dual_map
    for s in points(shape):
        assert contains(shape, shape.flattened(s, dual=False))
        assert contains(shape, dual_map @ [F(z) for z in shape.flattened(s, dual=True)])
        face = s.copy()
        face[list(shape.signed_rows)] = abs(s[list(shape.signed_rows)])
        for row, sign in shape.flat_face.items():
            face[row] = sign * abs(s[row])
        assert contains(shape, face)


@each_curved
def test_an_edge_is_told_from_a_smooth_point(kind):
    shape = example(kind)
    edge, smooth = (np.array(table[kind], dtype=float) for table in (EDGE, BOUNDARY))
    assert shape.is_near_flat_face(edge, 1e-9) and not shape.is_near_flat_face(smooth, 1e-9)
    assert shape.is_smooth_at(smooth, smooth == 0)
    assert not edge.any() or not shape.is_smooth_at(edge, edge == 0)
    assert list(shape.flattened(edge, dual=False)) == list(edge)
    if shape.edge_prices is not None:
        for z in np.diag((edge == 0) & shape.edge_prices).astype(float):
            assert shape.depth(z, dual=True) >= 0


@each_curved
def test_a_simple_ray_is_recovered_from_noise(kind):
    shape = example(kind)
    ray = {"exp": [1, F(1, 3), 7]}.get(kind, BOUNDARY[kind])
    noisy = np.array(ray, dtype=float) + 1e-8 * points(shape)[0]
    assert shape.simple_ray(noisy, 1e-5, 1000) == [F(r, ray[0]) for r in ray[1:]]
    assert shape.simple_ray(noisy + 0.1 * points(shape)[0], 1e-12, 1000) is None


def test_a_float_exponent_does_not_reach_the_exact_search():
    geometry.cache_clear()
    geometry(Cone("power", 3, 0.5))
    assert isinstance(geometry(Cone("power", 3, F(1, 2))).cone.exponent, F)


def solved_over(cones):
    return solve_conic(ConicProgram(np.eye(3), np.ones(3), 0.0, np.eye(3), np.ones(3), cones))


@pytest.mark.parametrize("operation", [ConeRows, is_polyhedral, solved_over])
@pytest.mark.parametrize(("kind", "message"), [("cube", "'cube'.*soc"), ("power", "exponent")])
def test_an_unknown_cone_raises(operation, kind, message):
    with pytest.raises(ModelError, match=message):
        operation((Cone("soc", 1), Cone(kind, 2)))


def test_a_users_atom_may_bring_in_a_cone_that_has_no_file():
    def eigenvalue(t):
        each = [cp.lambda_max(e * np.diag([1, -1])) for e in cp.vec(t, order="F")]
        return cp.reshape(cp.hstack(each), t.shape, order="F")

    size = rs.Atom(
        name="size",
        value=abs,
        derivative=lambda t: t / rs.abs(t),
        curvature="convex",
        cvxpy=eigenvalue,
    )
    t = rs.variable("t")
    assert rs.minimize(size(t + 1) + rs.exp(t)).solve().value == pytest.approx(1 / np.e, abs=1e-6)


def files_with(pattern):
    files = (f for f in PACKAGE.rglob("*.py") if re.search(pattern, f.read_text("utf-8")))
    return {f.relative_to(PACKAGE).as_posix() for f in files if f.parent.name != "cones"}


def test_only_the_checker_asks_for_a_cones_name():
    classes = "|".join(kind.__name__ for kind in KINDS.values())
    trusted = {f"solve/exact/{name}.py" for name in ("checker", "program", "storage")}
    assert files_with(rf"\bcone\.kind\b|[=!]= \"soc\"|\b({classes})\b") <= trusted


def test_only_the_driver_runs_clarabel():
    assert files_with(r"(?m)^\s*(import|from) clarabel\b") == {"solve/clarabel_driver.py"}
