"""What a derivation claims, for all data. Each is an oracle until its check goes through."""

from __future__ import annotations

from collections.abc import Callable

from rsvm_sym.kernel.terms import TRUE, Term, exists, implies, make, substitute
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.checks import duality, kkt_systems, saddle_points
from rsvm_sym.prove.checks.convexity import below_chord, note_quadratic_forms
from rsvm_sym.prove.statement.problems import StatedProblem, has_the_dual_value, same_value
from rsvm_sym.prove.tactics.context import Context, deducing
from rsvm_sym.prove.tactics.inequalities import note_sums_of_squares, restated
from rsvm_sym.prove.tactics.logic import (
    Stuck,
    assume,
    conjoined,
    discharge,
    generalise,
    part,
    unfolded,
)
from rsvm_sym.prove.tactics.session import Session

# From a context that has the premises as facts, the premises, and the goal.
Check = Callable[[Context, list[Theorem], Term], Theorem]

# Many claims speak of one problem, and its lemmas are proved once.
_CHECKED: dict[Term, Theorem] = {}
_MAX_KEPT = 64


class Lemmas:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._stated: dict[Term, Theorem] = {}

    def stated(self, oracle: str, premises: list[Term], goal: Term, check: Check) -> Theorem:
        """That the premises imply the goal. The first of them holds the declarations."""
        premise = make("and", *premises)

        formula = implies(premise, goal)

        def proof() -> Theorem:
            if formula in _CHECKED:
                return _CHECKED[formula]
            context = Context(self.session.apart())
            known = [part(assume(premise), k) for k in range(len(premises))]
            context.learn(known[0])
            context.facts += known
            note_sums_of_squares(context, *premises, goal)
            note_quadratic_forms(context, *premises, goal)
            context.note_signs(*premises, goal)
            found = discharge(context.closed(check(context, known, goal)), premise)
            theorem = context.session.finished(found)
            if all(step.rule != "oracle" for step in theorem.steps()):
                _CHECKED[formula] = theorem
            if len(_CHECKED) > _MAX_KEPT:
                del _CHECKED[next(iter(_CHECKED))]
            return theorem

        if formula not in self._stated:
            self._stated[formula] = self.session.on_credit(oracle, formula, (), proof)
        return self._stated[formula]

    def unchecked(self, oracle: str, reason: str) -> Theorem:
        """Name an oracle for a derivation whose claim the kernel cannot even state."""

        def refusal() -> Theorem:
            raise Stuck(reason)

        return self.session.on_credit(oracle, TRUE, (), refusal)

    def multipliers_exist(self, problem: StatedProblem) -> Theorem:
        premises = [problem.is_well_posed, problem.is_interior]
        return self.stated(
            "multipliers",
            premises,
            problem.optima_have_multipliers,
            lambda c, _, goal: saddle_points.multipliers_exist(c, problem, goal),
        )

    def kkt_is_necessary(self, problem: StatedProblem) -> Theorem:
        premises = [
            problem.is_well_posed,
            problem.optimal,
            problem.has_multipliers,
            problem.is_smooth,
        ]
        return self.stated(
            "kkt",
            premises,
            exists(problem.slopes, problem.system),
            lambda c, known, goal: kkt_systems.kkt_is_necessary(
                c, problem, known[1], known[2], goal
            ),
        )

    def kkt_is_sufficient(self, problem: StatedProblem) -> Theorem:
        premises = [problem.is_well_posed, problem.feasible, problem.is_smooth, problem.system]
        return self.stated(
            "kkt",
            premises,
            problem.optimal & problem.has_multipliers,
            lambda c, known, goal: kkt_systems.kkt_is_sufficient(c, problem, known[1], goal),
        )

    def strong_duality(self, primal: StatedProblem, dual: StatedProblem) -> Theorem:
        premises = [primal.is_well_posed & dual.is_well_posed, primal.is_interior]
        return self.stated(
            "dual",
            premises,
            same_value(primal, dual),
            lambda c, _, goal: duality.strong_duality(c, primal, dual, goal),
        )

    def lagrange_dual(self, primal: StatedProblem, dual: StatedProblem) -> Theorem:
        def refusal(*_: object) -> Theorem:
            raise Stuck("no axiom gives the dual function without Slater's condition")

        premises = [primal.is_well_posed & dual.is_well_posed]
        return self.stated("dual", premises, has_the_dual_value(primal, dual), refusal)

    def is_convex(self, problem: StatedProblem) -> Theorem:
        def between(outer: Context, names: list[Term], implication: Term) -> Theorem:
            return outer.supposing(
                implication, lambda c, known, goal: _between(c, problem, names, known, goal)
            )

        return self.stated(
            "curvature",
            [problem.is_well_posed],
            problem.is_convex(),
            lambda c, _, goal: c.for_any(goal, between),
        )


def _between(
    context: Context, problem: StatedProblem, names: list[Term], known: Theorem, goal: Term
) -> Theorem:
    """Between two feasible points all is feasible, and the cost is not above its chord."""
    count = len(problem.xs)
    xs, ys, is_a_share = names[:count], names[count:-1], conjoined(part(known, 2), part(known, 3))
    point = dict(zip(problem.xs, xs, strict=True))
    context.facts += [unfolded(part(known, 0)), unfolded(part(known, 1)), is_a_share]
    for family in (family for family in problem.families if not family.is_affine):
        chord = below_chord(context, substitute(family.excess, point), xs, ys, is_a_share)
        context.add(generalise(chord, family.indices))
    cost = below_chord(context, substitute(problem.cost, point), xs, ys, is_a_share)
    return conjoined(context.folded(goal.args[0], deducing), restated(context, goal.args[1], cost))
