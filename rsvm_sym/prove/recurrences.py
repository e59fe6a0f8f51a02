"""Induction along x[k + 1] = F(x[k]), with one step proved for any point in place of x[k]."""

from contextlib import suppress
from itertools import permutations, product

from rsvm_sym.calculus.terms import terms_of
from rsvm_sym.calculus.tidy import simplified
from rsvm_sym.kernel.definitions import selected
from rsvm_sym.kernel.terms import Term, function, function_of, implies, substitute
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.language.arithmetic import Plus, add
from rsvm_sym.language.conditions import Condition, ForAll, Relation
from rsvm_sym.language.expression import Expression, as_expression
from rsvm_sym.language.indexing import Lookup, broadcast
from rsvm_sym.language.linear import Sum
from rsvm_sym.language.node import Node
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.symbols import Index, Symbol, sizes_in
from rsvm_sym.prove.analysis.stages import analysing
from rsvm_sym.prove.claim_proof import ClaimProof, Established
from rsvm_sym.prove.facts import AfterSteps, Fact
from rsvm_sym.prove.interpolation import add_squares, interpolate
from rsvm_sym.prove.isolated_unknown import replaced
from rsvm_sym.prove.statement.formulas import sizes_of
from rsvm_sym.prove.statement.problems import agree
from rsvm_sym.prove.sums import share_of, summed_size
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.logic import Stuck, assume, by_axiom, discharge, generalise, specialise
from rsvm_sym.prove.tactics.positions import inducted


def _updates(given: tuple[Condition, ...]) -> tuple[Index, dict[Symbol, Expression]]:
    """The index of the first recurrence, and the next term of each sequence that runs with it."""
    found: dict[Index, dict[Symbol, Expression]] = {}
    for condition in given:
        while isinstance(condition, ForAll):
            condition = condition.args[0]
        if isinstance(condition, Relation) and condition.sign == "==":
            for k, (side, other) in product(condition.free_indices, permutations(condition.args)):
                if (
                    isinstance(side, Lookup)
                    and side.position == k + 1
                    and isinstance(side.base, Symbol)
                ):
                    found.setdefault(k, {})[side.base] = broadcast(other, side.shape)
    if not found:
        raise Stuck("no premise is a recurrence")
    return next(iter(found.items()))


class Recurrence:
    """An invariant is a condition on the number of steps `t`, and on the terms `now` there."""

    def __init__(self, proof: ClaimProof) -> None:
        self._proof, (self._k, self._updates) = proof, _updates(proof.claim.given)
        self._t = proof.new_symbol("t", ())
        self._now = {x: proof.new_symbol(x.name, x.shape[1:]) for x in self._updates}
        self._end = next(iter(proof.goal.free_indices), as_expression(self._k.size))

    def invariant(self) -> Condition:
        """The goal, or for a bound R(x[0])/t, the goal times t with R(x[t]) as a potential."""
        t, end, now = self._t, self._end, self._now
        lasts = {x[end]: y for x, y in now.items()}
        sizes = {d: d - end + t for d in sizes_in(end) if isinstance(end, Dim | Plus)}
        goal = replaced(self._proof.goal, {**lasts, end: t, **sizes, **{x[0]: x[0] for x in now}})
        if isinstance(goal, Relation) and goal.sign in ("<=", ">=") and not goal.operand_shape:
            low, high = goal.args[:: 1 if goal.sign == "<=" else -1]
            if t in high.symbols and t not in (start := simplified(t * high)).symbols:
                return t * low + replaced(start, {x[0]: y for x, y in now.items()}) <= start
        return goal

    def is_summed(self) -> bool:
        """Whether the goal adds something up over the steps, as a bound on the regret does."""
        sums = (part for part in self._proof.goal.walk() if isinstance(part, Sum))
        return any(
            whole.bound_index.size == self._k.size
            and not self._now.keys().isdisjoint(whole.symbols)
            for whole in sums
        )

    def _potential(self, high: Expression) -> tuple[Expression, Expression]:
        """The terms of the bound that are about the start, and those at any point."""
        size, starts = self._k.size, {x[0]: y for x, y in self._now.items()}
        terms = [t for t in terms_of(high) if not any(summed_size(p) == size for p in t.walk())]
        if own := [term for term in terms if not self._now.keys().isdisjoint(term.symbols)]:
            return add(*own), replaced(add(*own), starts)
        # From a start at 0, the distance to a point is written as the length of that point.
        for y, term in product(self._now.values(), terms):
            for z in (s for s in term.symbols if s.shape == y.shape):
                return term, term.subs({z: z - y})
        raise Stuck("the bound has no term about the start")

    def by_a_potential(self) -> Established:
        """Each step's term is at most the fall of the potential, and those falls telescope."""
        proof, k, goal = self._proof.branch(), self._k, self._proof.goal
        if not isinstance(goal, Relation) or goal.sign not in ("<=", ">=") or goal.operand_shape:
            raise Stuck("the claim is no bound on a sum")
        low, high = goal.args[:: 1 if goal.sign == "<=" else -1]
        (start, potential), names = self._potential(high), proof.names
        rest = low - add(*(term for term in terms_of(high) if term not in terms_of(start)))
        if (term := share_of(rest, k)) is None or len(self._now) > 1:
            raise Stuck("the claim is no bound on a sum")
        ((x, y),), before = self._now.items(), potential.subs(self._at(k))
        step = self._one_step(proof, term + potential.subs({y: self._updates[x]}) <= before)
        falls = term + potential.subs({y: x[k + 1]}) <= before
        hole = names.term(term + potential <= before)
        equation = proof.deduce(agree(names.term(self._updates[x]), names.term(x[k + 1])))
        rule = Theorem("rewrite", (equation,), (names.variable(y), hole))
        each = generalise(
            proof.apply(rule, specialise(step.theorem, [names.variable(k)])), [names.variable(k)]
        )
        total = proof.add_up(
            proof.record(falls, "the recurrence gives the next point", each, [step]), k
        )
        t, size = names.variable(self._t), as_expression(k.size)
        along = substitute(
            names.term(potential), {names.variable(y): _selected_row(names.term(x), t)}
        )
        telescope = by_axiom(
            "telescoping", sizes_of([k.size])[0], f=function([t], along), b=names.term(size)
        )
        last = potential.subs({y: x[size]})
        proof.prepare(last)
        proof.add(telescope)
        summed = proof.show(
            rest + last <= potential.subs({y: x[0]}), "a step of the script", [total]
        )
        proof = proof.only(
            [
                summed.theorem,
                *(
                    f
                    for f in self._proof.facts
                    if f not in proof.lines or not _is_a_family(proof.lines[f])
                ),
                proof.show(last >= 0, "a square", []).theorem,
            ]
        )
        with analysing(proof):
            return proof.holds()

    def _one_step(self, proof: ClaimProof, stated: Condition) -> Fact:
        """For a smooth function it is shown at any point, where its class's inequalities apply."""
        ((x, y),), (k, names) = self._now.items(), (self._k, proof.names)
        anywhere, inner = replaced(stated, {x[k]: y}), proof.branch()
        if anywhere.free_indices or not interpolate(inner, [anywhere]):
            with analysing(proof):
                return proof.show(stated, "one step")
        line = self._with_squares(inner, anywhere, "one step")
        rule = generalise(inner.closed(line.theorem, proof), [names.variable(y)])
        each = generalise(specialise(rule, [names.term(x[k])]), [names.variable(k)])
        return proof.record(stated, "that holds at each step", each, [line])

    def _with_squares(self, proof: ClaimProof, goal: Condition, title: str, *more: Node) -> Fact:
        with suppress(Stuck):
            return proof.show(goal, title)
        add_squares(proof, [goal, *more])
        return proof.show(goal, title)

    def _at(self, position: Expression) -> dict[Symbol, Expression]:
        return {self._t: position} | {y: x[position] for x, y in self._now.items()}

    def _passes_on(self, invariant: Condition) -> tuple[Theorem, dict[Symbol, Expression]]:
        """For every t and every point. Also gives the next point."""
        proof, t, k = self._proof, self._t, self._k
        here = {x[k]: y for x, y in self._now.items()} | {k: t}
        following = {y: replaced(self._updates[x], here) for x, y in self._now.items()}
        if any(
            not self._now.keys().isdisjoint(e.symbols) or e.free_indices for e in following.values()
        ):
            raise Stuck("the recurrence reads more than its last term")
        before, after = (t >= 0) & invariant, invariant.subs(following | {t: t + 1})
        inner = proof.only(
            f for f in proof.facts if f not in proof.lines or not _is_a_family(proof.lines[f])
        )
        reached = AfterSteps(t, self._now)
        inner.supposed(before, "suppose, after t steps", assume(proof.formula(before)), reached)
        interpolate(inner, [after, before])
        self.step = self._with_squares(inner, after, "after one more step", before)
        theorem = discharge(inner.closed(self.step.theorem, proof), proof.formula(before))
        return generalise(theorem, proof.names.variables([t, *self._now.values()])), following

    def by(self, invariant: Condition) -> Established:
        proof, names, k = self._proof.branch(), self._proof.names, self._k
        (rule, following), t = self._passes_on(invariant), names.variable(self._t)
        rule = specialise(rule, list(names.values(self._at(k)).values()))
        for y in following:
            hole, new = names.variable(y), self._at(k + 1)[y]
            later = {**{u: v.subs(self._at(k)) for u, v in following.items()}, self._t: k + 1}
            equation = proof.deduce(agree(names.term(later[y]), names.term(new)))
            following[y] = new
            rest = substitute(
                names.term(invariant), names.values({u: v for u, v in later.items() if u != y})
            )
            formula = implies(rule.conclusion.args[0], rest)
            rule = proof.apply(Theorem("rewrite", (equation,), (hole, formula)), rule)
        rule = generalise(rule, [names.variable(k)])

        def step(inner: Context, index: list[Term], passes: Term) -> Theorem:
            return inner.by_algebra(passes, specialise(rule, index))

        terms = {names.variable(y): _selected_row(names.term(x), t) for x, y in self._now.items()}
        holds = function([t], substitute(names.term(invariant), terms))
        theorem = inducted(proof, holds, sizes_of([k.size])[0], names.term(self._end), step)
        reached = invariant.subs(self._at(self._end))
        proof.prepare(reached)
        theorem = proof.deduce(proof.formula(reached), [theorem, *proof.facts])
        proof.record(reached, "by induction", theorem, [self.step])
        return proof.holds()


def _is_a_family(fact: Fact) -> bool:
    return not isinstance(fact.statement, str) and any(
        isinstance(p, Lookup) for p in fact.statement.walk()
    )


def _selected_row(array: Term, position: Term) -> Term:
    first, *others = array.type.arguments
    return function_of(
        others, lambda *at: selected(function_of([first], lambda l: array(l, *at)), position)
    )
