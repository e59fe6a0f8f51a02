"""What each expression and each condition means. Arithmetic is strict: 0 * undefined is none."""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from benchmarks.claim_fuzzer.reference import matrices, reals
from benchmarks.claim_fuzzer.reference.evaluation import (
    Point,
    Truth,
    array,
    attempt,
    entrywise,
    every,
    flat,
    means,
    over,
    some,
    truth,
    value,
)
from benchmarks.claim_fuzzer.reference.reals import Doubt, Real, Undefined
from benchmarks.claim_fuzzer.symbols import INDICES, SIZES, SYMBOLS
from benchmarks.claim_fuzzer.trees import Tree

ZERO, ONE = Fraction(0), Fraction(1)


def _softplus(t: Real) -> Real:
    return t + _softplus(-t) if float(t) > 0 else reals.log(1 + reals.exp(t))


def _entropy(t: Real) -> Real:
    return -t * reals.log(t) if reals.sign(t) else ZERO


def _huber(t: Real, threshold: Real = ONE) -> Real:
    if reals.sign(threshold) < 0:
        raise Undefined
    size = reals.absolute(t)
    inner = reals.smaller(size, threshold)
    return inner * (2 * size - inner)


def _norm(operand: Any, order: Any = Fraction(2)) -> Real:
    if isinstance(order, str):
        return matrices.norm(operand, order)
    return reals.norm(flat(operand) or [ZERO], order)


_ENTRYWISE: dict[str, Callable[..., Real]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "hadamard": operator.mul,
    "/": lambda top, bottom: top * reals.reciprocal(bottom),
    "negative": operator.neg,
    "define": lambda body: body,
    "abs": reals.absolute,
    "sign": lambda t: Fraction(reals.sign(t)),
    "pos": lambda t: reals.larger(t, ZERO),
    "sqrt": lambda t: reals.power(t, Fraction(1, 2)),
    "exp": reals.exp,
    "log": reals.log,
    "softplus": _softplus,
    "entropy": _entropy,
    "huber": _huber,
    "cosh": lambda t: (reals.exp(t) + reals.exp(-t)) * Fraction(1, 2),
}
_OF_ARRAYS: dict[str, Callable[..., Any]] = {
    "@": np.dot,
    "dot": np.dot,
    "outer": np.outer,
    "transpose": np.transpose,
    "list": lambda *entries: array(entries),
    "norm": _norm,
    "dual_exponent": reals.dual_exponent,
    **matrices.OF_MATRICES,
}
_SIGNS = {"<=": (-1, 0), ">=": (0, 1), "<": (-1,), ">": (1,), "eq": (0,), "ne": (0,)}


@means("number", "text")
def _number(tree: Tree, point: Point) -> Any:
    return tree.label


@means("name")
def _name(tree: Tree, point: Point) -> Any:
    found = point[tree.label]
    return Fraction(found) if isinstance(found, int) else found


@means(*_ENTRYWISE)
def _entrywise(tree: Tree, point: Point) -> Any:
    return entrywise(_ENTRYWISE[tree.op], *[value(arg, point) for arg in tree.args])


@means(*_OF_ARRAYS)
def _of_arrays(tree: Tree, point: Point) -> Any:
    return _OF_ARRAYS[tree.op](*[value(arg, point) for arg in tree.args])


@means("**")
def _power(tree: Tree, point: Point) -> Any:
    base, exponent = (value(arg, point) for arg in tree.args)
    written = tree.args[1]
    is_plain = written.op == "number" or written.label in (*INDICES, *SIZES)
    # The manual leaves open whether (−1)**t has a value where the data t happens to be whole.
    if not is_plain and any(reals.sign(entry) < 0 for entry in flat(base)):
        raise Doubt
    return entrywise(lambda entry: reals.power(entry, exponent), base)


@means("entry")
def _entry(tree: Tree, point: Point) -> Any:
    whole = value(tree.args[0], point)
    return whole[subscripts(tree, point, whole.shape)]


def subscripts(entry: Tree, point: Point, shape: tuple[int, ...]) -> tuple[int | slice, ...]:
    key = [slice(*a.label) if a.op == ":" else int(value(a, point)) for a in entry.args[1:]]
    if any(isinstance(k, int) and not -n <= k < n for k, n in zip(key, shape, strict=False)):
        raise Undefined
    return tuple(key)


@means("block")
def _block(tree: Tree, point: Point) -> Any:
    return matrices.block([[value(part, point) for part in row.args] for row in tree.args[0].args])


@means("stack")
def _stack(tree: Tree, point: Point) -> Any:
    return _stacked(tree.args[0], tree.bound, point)


def _stacked(body: Tree, indices: tuple[str, ...], point: Point) -> Any:
    if not indices:
        return value(body, point)
    return array([_stacked(body, indices[1:], inner) for inner in over(indices[:1], point)])


def _terms(tree: Tree, point: Point) -> list[Any]:
    """What a reduction combines. A term is needed only where the guard holds."""
    body, guard = tree.args[0], tree.keywords.get("where")
    if tree.bound:
        points = over(tree.bound, point)
        return [value(body, inner) for inner in points if guard is None or truth(guard, inner)]
    return flat(value(body, point)) if len(tree.args) == 1 else [value(a, point) for a in tree.args]


@means("sum")
def _sum(tree: Tree, point: Point) -> Any:
    terms = _terms(tree, point)
    if terms:
        return reduce(lambda total, term: entrywise(operator.add, total, term), terms)
    if not tree.bound:
        return ZERO
    # An empty sum is 0 in the shape of its terms. The grammar's arrays are defined everywhere.
    try:
        return entrywise(lambda _: ZERO, value(tree.args[0], next(over(tree.bound, point))))
    except (Undefined, Doubt, StopIteration):
        return ZERO


@means("max", "min")
def _extreme(tree: Tree, point: Point) -> Any:
    terms = _terms(tree, point)
    if not terms:
        raise Undefined
    choose = reals.larger if tree.op == "max" else reals.smaller
    return reduce(lambda best, term: entrywise(choose, best, term), terms)


@means("logsumexp")
def _logsumexp(tree: Tree, point: Point) -> Any:
    terms = _terms(tree, point)
    shift = max(terms, key=float)
    return shift + reals.log(sum(reals.exp(term - shift) for term in terms))


@means("cases")
def _cases(tree: Tree, point: Point) -> Any:
    for branch in tree.args[:-1]:
        if truth(branch.args[0], point):
            return value(branch.args[1], point)
    return value(tree.args[-1], point)


@means("f")
def _convex_function(tree: Tree, point: Point) -> Any:
    vector = value(tree.args[0], point)
    pieces = flat(np.dot(point["f_slopes"], vector) + point["f_offsets"])
    return reduce(reals.larger, pieces) + point["f_curvature"] * np.dot(vector, vector)


@means("smooth", "slope")
def _smooth_function(tree: Tree, point: Point) -> Any:
    """r‖v‖²/2 + a linear part + Huber functions of the rows, whose curvature is at most c."""
    vector, rows, width = value(tree.args[0], point), point["smooth_slopes"], point["smooth_width"]
    crowding = (sum(abs(np.dot(row, other)) for other in rows) for row in rows)
    weight = point["c"] / reduce(reals.larger, crowding, Fraction(1))
    inputs = flat(np.dot(rows, vector) + point["smooth_offsets"])
    clipped = array([-reals.larger(-width, -reals.larger(-width, t)) for t in inputs])
    if tree.op == "slope":
        return point["r"] * vector + point["smooth_tilt"] + weight * np.dot(clipped, rows)
    bent = weight * sum(slope * (t - slope / 2) for slope, t in zip(clipped, inputs, strict=True))
    linear = np.dot(point["smooth_tilt"], vector) + point["smooth_level"]
    return point["r"] * np.dot(vector, vector) / 2 + linear + bent


@means("subs")
def _subs(tree: Tree, point: Point) -> Any:
    return value(tree.args[0], substituted(tree.args[1], point))


def substituted(mapping: Tree, point: Point) -> Point:
    """The point at which each key has the value that its replacement has at `point`."""
    changes = {}
    for key, replacement in (pair.args for pair in mapping.args):
        label = key.args[0].label if key.op == "entry" else key.label
        new = _stacked(replacement, key.free_indices if key.op == "entry" else (), point)
        if label in SIZES and new != point[label]:
            raise ValueError(f"the size {label} is replaced, so the point must give it {new}")
        if label in SYMBOLS and SYMBOLS[label].shape:
            new = np.broadcast_to(array(new), [point[size] for size in SYMBOLS[label].shape])
        changes[label] = new if label in SYMBOLS else int(new)
    return point | changes


@means(*_SIGNS)
def _relation(tree: Tree, point: Point) -> Truth:
    def holds(left: Real, right: Real) -> Truth:
        return Truth.of(reals.compare(left, right) in _SIGNS[tree.op])

    if tree.args[0].op == "list" and tree.args[1].op == "number":
        # One false entry settles it, even beside an undefined one.
        op = "eq" if tree.op == "ne" else tree.op
        result = every(truth(Tree(op, (entry, tree.args[1])), point) for entry in tree.args[0].args)
    else:
        try:
            sides = [value(arg, point) for arg in tree.args]
        except Undefined:
            if "list" in tree.ops:  # Another of its entries may settle the comparison.
                raise Doubt from None
            raise
        result = every(flat(entrywise(lambda left, right: attempt(holds, left, right), *sides)))
    return ~result if tree.op == "ne" else result


@means("&", "|")
def _connective(tree: Tree, point: Point) -> Truth:
    return (every if tree.op == "&" else some)(truth(arg, point) for arg in tree.args)


@means("~")
def _negation(tree: Tree, point: Point) -> Truth:
    return ~truth(tree.args[0], point)


@means("implies")
def _implication(tree: Tree, point: Point) -> Truth:
    return some([~truth(tree.args[0], point), truth(tree.args[1], point)])


@means("forall", "exists")
def _quantifier(tree: Tree, point: Point) -> Truth:
    body, guard = tree.args[0], tree.keywords.get("where")
    if guard is not None:
        body = Tree("implies" if tree.op == "forall" else "&", (guard, body))
    truths = (truth(body, inner) for inner in over(tree.bound, point))
    return every(truths) if tree.op == "forall" else some(truths)
