"""An inequality that says that a formula is convex, by the rules that compose convex functions."""

from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.kernel.terms import Term
from rsvm_sym.language.arithmetic import Plus
from rsvm_sym.language.conditions import Relation, eq
from rsvm_sym.language.expression import ONE, Expression
from rsvm_sym.language.node import distinct
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.prove.checks.convexity import below_chord
from rsvm_sym.prove.claim_proof import ClaimProof, Established
from rsvm_sym.prove.forms import Translator
from rsvm_sym.prove.isolated_unknown import in_components
from rsvm_sym.prove.tactics.logic import Stuck


def _ends(part: Expression, share: Expression) -> tuple[Symbol, Symbol] | None:
    """The a and b of share·a + (1 − share)·b, where those are symbols or entries of them."""
    arrays = [s for s in part.symbols if s != share]
    if len(arrays) == 2 and arrays[0].shape == arrays[1].shape:
        for a, b in (arrays, arrays[::-1]):
            first, second = (simplified(part.subs({u: 0 * u})) for u in (b, a))
            misfit = in_components(eq((1 - share) * first, share * second.subs({b: a})))
            if Translator([part]).polynomial(misfit.left - misfit.right).constant == 0:
                return a, b
    return None


def blended(goal: Relation) -> tuple[Expression, Expression, dict[Symbol, Symbol]] | None:
    """The side that is taken between two points, the share of the first, and the pairs."""
    for side in goal.args:
        sums = [p for p in side.walk() if isinstance(p, Plus) and 2 <= len(p.symbols) <= 3]
        for share in distinct(s for p in sums for s in p.symbols if not s.shape):
            if pairs := dict(filter(None, (_ends(p, share) for p in sums if share in p.symbols))):
                return side, share, pairs
        if pairs := dict(filter(None, (_ends(p, ONE / 2) for p in sums))):
            return side, ONE / 2, pairs
    return None


def by_a_chord(start: ClaimProof) -> Established:
    proof, goal = start.branch(), start.goal
    is_scalar = isinstance(goal, Relation) and goal.sign in ("<=", ">=") and not goal.operand_shape
    if not is_scalar or (found := blended(goal)) is None:
        raise Stuck("the claim takes no formula between two points")
    (side, share, pairs), names = found, proof.names
    sign = 1 if (side is goal.left) == (goal.sign == "<=") else -1
    at_first = simplified(sign * side.subs({b: a for a, b in pairs.items()}))
    weight: Term = names.term(share)
    is_a_share = proof.deduce((weight >= 0) & (weight <= 1))
    proof.prepare(at_first)
    xs, ys = names.variables(pairs), names.variables(pairs.values())
    chord = below_chord(proof, names.term(at_first), xs, ys, is_a_share)
    reason = "the rules of composition show the formula to be " + (
        "convex" if sign > 0 else "concave"
    )
    proof.define(goal)
    proof.record(goal, reason, proof.deduce(proof.formula(goal), [chord]))
    return proof.holds()
