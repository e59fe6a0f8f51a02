"""Where a search stuck: the smallest part of a goal that is still open, and a hint to try."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress

from rsvm_sym.calculus.terms import terms_of
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.deadline import OutOfTime
from rsvm_sym.language.arithmetic import add
from rsvm_sym.language.conditions import And, Condition, ForAll, Or, Relation, negation, relation
from rsvm_sym.language.node import distinct
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import fresh_index
from rsvm_sym.prove.analysis.screen import seems_false
from rsvm_sym.prove.claim_proof import ClaimProof
from rsvm_sym.prove.facts import ADDITIVE
from rsvm_sym.prove.sums import share_of, summed_size
from rsvm_sym.prove.tactics.logic import Stuck
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT

_OVERTIME = 0.1


def open_goal(proof: ClaimProof, obstacles: Mapping[Program, Stuck]) -> str:
    proof, goal, settled = proof.branch(), proof.goal, list[str]()
    while True:
        parts = _parts(proof, goal)
        shown = [part for part in parts if _is_shown(proof, part)] if parts[1:] else []
        if len(shown) == len(parts) or (isinstance(goal, Relation) and not shown):
            break
        settled += map(str, shown)
        goal = next(part for part in parts if part not in shown)
    goal = _cancelled(goal.subs({at: index for index, at in proof.statement.fixed.items()}))
    done = f" It has shown that {' and that '.join(settled)}." if settled else ""
    return f"{goal} remains open.{done}\n{next(_hints(proof, goal, obstacles))}"


def _parts(proof: ClaimProof, goal: Condition) -> list[Condition]:
    """Smaller goals that give this one. The premises of an implication are supposed."""
    match goal:
        case And():
            return list(goal.args)
        case ForAll():
            return [goal.args[0]]
        case Or():
            for premise in map(negation, goal.args[:-1]):
                proof.suppose(proof.formula(premise))
            return [goal.args[-1]]
        case Relation(sign="=="):
            return [relation(sign, *goal.args) for sign in ("<=", ">=")]
    return []


def _is_shown(proof: ClaimProof, goal: Condition) -> bool:
    with suppress(Stuck, OutOfTime), proof.session.within_its_time(_OVERTIME):
        return bool(proof.show(goal, effort=QUICK_EFFORT))
    return False


def _cancelled(goal: Condition) -> Condition:
    """Without the terms that both sides have."""
    if not isinstance(goal, Relation) or goal.is_loewner:
        return goal
    left, right = (Counter(terms_of(side)) for side in goal.args)
    if not left & right:
        return goal
    return relation(goal.sign, add(*(left - right).elements()), add(*(right - left).elements()))


def _hints(proof: ClaimProof, goal: Condition, obstacles: Mapping[Program, Stuck]) -> Iterator[str]:
    for obstacle in obstacles.values():
        yield (
            f"The KKT system is not available: {obstacle}. Without it, try "
            "rs.hint.compare(problem, point) with a feasible point that you would compare with."
        )
    if proof.programs:
        yield (
            "Try rs.hint.compare(problem, point) with a feasible point that you would compare "
            "with, or rs.hint.optimal(problem, point) with the optimum that you expect."
        )
    if isinstance(goal, Relation) and goal.sign in ADDITIVE and not goal.operand_shape:
        gap = goal.left - goal.right
        for size in distinct(filter(None, map(summed_size, gap.walk()))):
            index = fresh_index(size, gap)
            if (term := share_of(gap, index)) is not None:
                each = relation(goal.sign, simplified(term), 0)
                if not seems_false(proof.normaliser.polynomial(proof.names.term(each)), ()):
                    yield f"Try one term of it, {each}, in rs.hint.show(…, summed={index})."
            yield f"Try a bound on each term of the sums, in rs.hint.show(…, summed={index})."
    yield "Try a step on the way in rs.hint.show, or a lemma in rs.hint.use."
