"""Two problems have one value if their duals do. That serves where a variable is minimised out."""

from __future__ import annotations

from rsvm_sym.derive.dual import dual
from rsvm_sym.kernel.terms import Term
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.claim_proof import Choosers, ClaimProof, Established
from rsvm_sym.prove.facts import BothDuals, Fact
from rsvm_sym.prove.optima import Point
from rsvm_sym.prove.statement.problems import same_value
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.logic import assume, detach, discharge, generalise, specialise, unfolded
from rsvm_sym.prove.tactics.smt import FULL_EFFORT


def through_both_duals(proof: ClaimProof, choosers: Choosers, *interiors: Point) -> Established:
    """`interiors` meet Slater's condition in the claim's two problems."""
    inner, primals = proof.branch(), (proof.claim.left, proof.claim.right)
    problems = [(proof.statement.problem(p), proof.statement.problem(dual(p))) for p in primals]
    uses = [inner.show(c, "the dual is defined") for _, d in problems for c in d.about_data]
    strong = []
    for primal, pair, interior in zip(primals, problems, interiors, strict=True):
        uses.append(inner.slater(primal, interior))
        rule = proof.lemmas.strong_duality(*pair)
        strong.append(inner.using(rule, proof.names.values(interior), uses[-1].theorem))
    duals = inner._same_bounds(dual(primals[0]), dual(primals[1]), choosers, FULL_EFFORT)

    def carried(context: Context, p: Term, start: int) -> Theorem:
        """A lower bound p on one is one on the other: no cost lies halfway below it."""
        ours, theirs = problems[start][0], problems[1 - start][0]
        known, middle = assume(ours.is_a_lower_bound(p)), (p + theirs.cost) / 2
        halfway = assume(theirs.is_a_lower_bound(middle))
        here = detach(specialise(unfolded(halfway), theirs.xs), assume(theirs.feasible))
        facts = [known, discharge(here, halfway.conclusion), specialise(duals.theorem, [-middle])]
        facts += [
            specialise(strong[start], [p, -middle]),
            specialise(strong[1 - start], [middle, -middle]),
        ]
        each = discharge(context.deduce(p <= theirs.cost, facts), theirs.feasible)
        bound = context.folded(
            theirs.is_a_lower_bound(p), lambda _, goal: generalise(each, theirs.xs, goal)
        )
        return discharge(bound, known.conclusion)

    goal = same_value(problems[0][0], problems[1][0])
    theorem = inner.for_any(
        goal, lambda c, ps, body: c.by_algebra(body, *(carried(c, ps[0], k) for k in (0, 1)))
    )
    reason = (
        "by strong duality, each has the value of its derived dual, and those two have one value"
    )
    about = BothDuals(primals)
    return inner._established(
        Fact("The values are equal.", reason, theorem, (*uses, duals), about=about)
    )
