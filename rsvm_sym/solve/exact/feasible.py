"""Exactly feasible primal and dual points, and rays, near floating-point ones.

A curved cone is met in one of three ways. If the guess lies on a flat face, such as the apex, the
point is held to that face. Otherwise cuts push it just inside. Where the linear constraints only
touch the cone there is no inside, and the point is held to a simple rational ray of the boundary.
"""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpq

from rsvm_sym.solve.cones import geometry
from rsvm_sym.solve.cones.contract import CurvedCone, LinearCone, RayFacedCone
from rsvm_sym.solve.exact.checker import Checker
from rsvm_sym.solve.exact.forms import NumberedUnknowns, slacks, stationarity
from rsvm_sym.solve.exact.polyhedron import (
    ONE,
    Affine,
    Empty,
    LinearCondition,
    RationalPolyhedron,
    combine,
    to_flint,
)
from rsvm_sym.solve.exact.program import RationalProgram, Vector

_DIGITS = 15
_NEGLIGIBLE = 1e-9  # of the largest coordinate
_MARGIN = 1e-14  # how far a cut reaches inside a cone, relative to the point
_ROUNDS_OF_CUTS = 12


class Membership(NamedTuple):
    """`forms` ∈ `cone`, where `guess` is about their value."""

    cone: LinearCone | CurvedCone
    forms: list[Affine]
    guess: np.ndarray


def primal_point(program: RationalProgram, x: np.ndarray, *, ray: bool = False) -> Vector:
    """A feasible point near x; or a ray d with −Ad ∈ K, Pd = 0 and qᵀd = −1. Raises `Empty`."""
    unknowns = NumberedUnknowns()
    # Moving a variable that few rows use, such as a slack, disturbs the least.
    uses = Counter(j for _, j, _ in program.A)
    point = [unknowns.new(value, 1 / (1 + uses[j])) for j, value in enumerate(x)]
    rows = slacks(program, homogeneous=ray)
    at = [*x.tolist(), 1.0]
    s = np.array([sum(float(a) * at[key] for key, a in row.items()) for row in rows])
    equations = []
    if ray:
        equations = stationarity(program, point, [{}] * len(rows), homogeneous=True)
        equations.append(_plus_one(program.q, point))
    members = [Membership(geometry(c), rows[block], s[block]) for c, block in program.blocks()]
    return _find(program, unknowns, equations, members).exact(point)


def dual_point(
    program: RationalProgram, z: np.ndarray, x: np.ndarray | None = None
) -> tuple[Vector, Vector]:
    """A feasible (z, u) near (z, x); with no x, z ∈ K* with Aᵀz = 0, bᵀz = −1. Raises `Empty`."""
    unknowns = NumberedUnknowns()
    curved = [] if x is None else program.curved()
    u: list[Affine] = [{} for _ in program.q]
    if x is not None:
        for j in curved:
            u[j] = unknowns.new(x[j])
    largest = np.abs(z).max(initial=0.0) or 1.0
    multipliers: list[Affine] = []
    members = []
    for cone, block in program.blocks():
        shape, rooms = geometry(cone), np.abs(z[block]) / largest
        is_free = isinstance(shape, LinearCone) and shape.is_equality
        if is_free or isinstance(shape, CurvedCone):
            rooms[:] = 1.0 if is_free else rooms.max() / 10
        forms = [unknowns.new(*pair) for pair in zip(z[block], rooms, strict=True)]
        multipliers += forms
        if not is_free:
            members.append(_dual_membership(shape, forms, z[block]))
    equations = stationarity(program, u, multipliers, homogeneous=x is None)
    if x is None:
        equations.append(_plus_one(program.b, multipliers))
    found = _find(program, unknowns, equations, members)
    return found.exact(multipliers), found.exact(u[j] for j in curved)


def along(ray: Sequence[Fraction], forms: Sequence[Affine]) -> list[Affine]:
    """The equations for forms = forms[0] · (1, ray)."""
    pairs = zip(map(to_flint, ray), forms[1:], strict=True)
    return [combine([(1, form), (-r, forms[0])]) for r, form in pairs]


def _plus_one(weights: Vector, forms: Sequence[Affine]) -> Affine:
    return combine(zip(map(to_flint, weights), forms, strict=True)) | {ONE: fmpq(1)}


def _dual_membership(
    shape: LinearCone | CurvedCone, forms: list[Affine], z: np.ndarray
) -> Membership:
    """z ∈ K*, as a linear image of z in K."""
    if isinstance(shape, LinearCone) or (M := shape.dual_map) is None:
        return Membership(shape, forms, z)
    image = [combine((to_flint(row[k]), forms[k]) for k in row.nonzero()[0]) for row in M]
    return Membership(shape, image, shape.float_dual_map @ z)


def _find(
    program: RationalProgram,
    unknowns: NumberedUnknowns,
    equations: list[Affine],
    members: list[Membership],
) -> RationalPolyhedron:
    """Try each cone's shapes in turn, moving on with the cones that are blamed for a failure."""
    linear = [LinearCondition(form, equality=True) for form in equations]
    largest = max((np.abs(member.guess).max(initial=0.0) for member in members), default=0.0)
    curved, shapes = [], []
    for cone, forms, guess in members:
        if isinstance(cone, LinearCone):
            linear += [LinearCondition(form, cone.is_equality) for form in forms]
        else:
            linear += [LinearCondition(forms[row]) for row in cone.signed_rows]
            curved.append((cone, forms))
            shapes.append(_shapes(cone, forms, guess, _NEGLIGIBLE * max(largest, 1e-3)))
    for _ in range(8):
        held = [c._replace(owner=k) for k, options in enumerate(shapes) for c in options[0]]
        try:
            polyhedron = RationalPolyhedron(linear + held, unknowns.guess, unknowns.room, _DIGITS)
            _cut_until_inside(polyhedron, curved, Checker(program))
        except Empty as failure:
            movable = [k for k in failure.owners if len(shapes[k]) > 1]
            if not movable:
                raise
            for k in movable:
                shapes[k].pop(0)
        else:
            return polyhedron
    raise Empty(())


def _shapes(
    cone: CurvedCone, forms: list[Affine], guess: np.ndarray, negligible: float
) -> list[list[LinearCondition]]:
    """Sets of linear constraints to try for one cone. The empty set leaves it to the cuts."""
    flat = [
        LinearCondition(combine([(sign or 1, forms[row])]), equality=not sign)
        for row, sign in cone.flat_face.items()
    ]
    if cone.is_near_flat_face(guess, negligible):
        return [flat, []]
    shapes: list[list[LinearCondition]] = [[]]
    if (ray := cone.simple_ray(guess, 1e-5, 1000)) is not None:
        shapes.append([LinearCondition(form, equality=True) for form in along(ray, forms)])
    if not isinstance(cone, RayFacedCone):
        # A matrix may lie on a face where only some of its rows are 0.
        kept = cone.flattened(np.where(abs(guess) > negligible, guess, 0.0), dual=False) != 0
        shapes.append([LinearCondition(forms[row], equality=True) for row in np.flatnonzero(~kept)])
    return [*shapes, flat]


def _cut_until_inside(
    polyhedron: RationalPolyhedron, curved: list[tuple[CurvedCone, list[Affine]]], checker: Checker
) -> None:
    cuts: list[LinearCondition] = []
    for attempt in range(_ROUNDS_OF_CUTS):
        polyhedron.settle(cuts)
        cuts = []
        for k, (cone, forms) in enumerate(curved):
            point = polyhedron.exact(forms)
            if not checker.contains(cone.cone, point):
                s = np.array(point, dtype=float)
                for normal in cone.tangents(s / (np.abs(s).max() or 1.0)):
                    form = _cut(normal, forms, point, _MARGIN * 3**attempt)
                    cuts.append(LinearCondition(form, owner=k))
        if not cuts:
            return
    raise Empty(cut.owner for cut in cuts)


def _cut(gradient: np.ndarray, forms: list[Affine], point: Vector, margin: float) -> Affine:
    """The tangent plane of the cone near `point`, moved inwards, as a form that must be ≥ 0.

    The cone is φ ≥ 0 for a concave φ of degree 1, so the plane is ∇φᵀs = 0.
    """
    s = np.array(point, dtype=float)
    gradient = gradient / np.abs(gradient).max()
    shortfall = max(-gradient @ s, 0.0) + margin * (np.abs(gradient) @ np.abs(s))
    # The step is tiny, so a coarse normal will do, and it keeps the fractions short.
    normal = [to_flint(Fraction(f"{value:.6e}")) if abs(value) > 1e-14 else 0 for value in gradient]
    level = to_flint(Fraction(f"{shortfall:.15e}"))
    level += sum(g * to_flint(value) for g, value in zip(normal, point, strict=True))
    level = _round_up(level, shortfall * 1e-3)
    return combine([*zip(normal, forms, strict=True), (-level, {ONE: fmpq(1)})])


def _round_up(value: fmpq, precision: float) -> fmpq:
    unit = fmpq(10) ** math.floor(math.log10(max(precision, 1e-300)))
    return (value / unit).ceil() * unit
