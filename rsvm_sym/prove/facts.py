"""The lines of a proof, in the user's own language, each with the kernel's theorem behind it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from rsvm_sym.atoms.norm import Norm
from rsvm_sym.calculus.subgradient import explicit
from rsvm_sym.claims.claim import Holds
from rsvm_sym.kernel import terms
from rsvm_sym.kernel.terms import Term, function
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.language.abstract import Abstract
from rsvm_sym.language.arithmetic import multiply
from rsvm_sym.language.atoms import Application
from rsvm_sym.language.conditions import Condition, ForAll, Relation, Subgradient, eq, relation
from rsvm_sym.language.domain import domain
from rsvm_sym.language.expression import ONE, Expression, constant
from rsvm_sym.language.linear import sum_over
from rsvm_sym.language.node import Node
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Declaration, Index, Symbol, fresh_index
from rsvm_sym.prove.checks.convexity import note_quadratic_forms
from rsvm_sym.prove.checks.subgradients import direction_of, some_subgradients
from rsvm_sym.prove.statement.claims import StatedClaim
from rsvm_sym.prove.tactics.context import Context, over_loose_indices
from rsvm_sym.prove.tactics.inequalities import (
    added_up,
    for_all_indices,
    note_sums_of_squares,
    sum_of_zeros,
)
from rsvm_sym.prove.tactics.logic import Stuck, generalise, specialise
from rsvm_sym.prove.tactics.session import Session
from rsvm_sym.prove.tactics.smt import FULL_EFFORT

# The comparisons that survive being added up.
ADDITIVE = (">=", "<=", "==", ">", "<")


class InteriorPoint(NamedTuple):
    """The point meets Slater's condition."""

    program: Program
    point: Mapping[Symbol, Expression]


class Conjecture(NamedTuple):
    """The point is optimal: it solves the KKT system, or else no rival is better."""

    program: Program
    point: Mapping[Symbol, Expression]
    by_kkt: bool


class Carried(NamedTuple):
    """The point of `end` is no worse than the variables of `start`."""

    start: Program
    end: Program
    point: Mapping[Symbol, Expression]


class Duality(NamedTuple):
    """The problem has the value of its derived dual."""

    primal: Program


class BothDuals(NamedTuple):
    """Each problem has the value of its derived dual, and the two duals have one value."""

    primals: tuple[Program, Program]


class Entailments(NamedTuple):
    """The conditions of each system, as they follow from the other."""

    ways: tuple[tuple[Fact, ...], ...]


class Rival(NamedTuple):
    """The feasible point that an optimum is compared with."""

    program: Program
    point: Mapping[Symbol, Expression]


class AfterSteps(NamedTuple):
    """After `count` steps of a recurrence, each sequence has reached its one of `terms`."""

    count: Symbol
    terms: Mapping[Symbol, Symbol]


Topic = (
    InteriorPoint | Conjecture | Carried | Duality | BothDuals | Entailments | Rival | AfterSteps
)


@dataclass(frozen=True, eq=False)
class Fact:
    """One line of a proof. One about a whole problem is shown in words.

    `about` is what an argument needs to tell the step: its problems and points, or a sum's weight.
    """

    statement: Condition | str
    reason: str
    theorem: Theorem
    uses: tuple[Fact, ...] = ()
    scripts: tuple[str, ...] = ()
    about: Topic | Expression | None = None


class ProofLines(Context):
    """A context whose facts have lines. Each holds for all its free indices except the `fixed`."""

    def __init__(self, statement: StatedClaim, session: Session) -> None:
        super().__init__(session)
        self.statement, self.names = statement, statement.names
        self.fixed = frozenset(statement.fixed.values())
        self.lines: dict[Theorem, Fact] = {}
        self._known: dict[Condition, Fact] = {}
        self._new_symbols: dict[Symbol, None] = {}

    def formula(self, condition: Condition) -> Term:
        return self.names.closed(condition, self.fixed)

    def record(
        self,
        condition: Condition,
        reason: str,
        theorem: Theorem,
        uses: Iterable[Fact] = (),
        scripts: Iterable[str] = (),
        about: Topic | Expression | None = None,
    ) -> Fact:
        """Give a line to a theorem that says the condition, up to algebra."""
        theorem = self.add(self.by_algebra(self.formula(condition), theorem))
        fact = self.lines[theorem] = Fact(
            condition, reason, theorem, tuple(uses), tuple(scripts), about
        )
        self._known.setdefault(condition, fact)
        self.lines |= {self.add(case): fact for case in self.by_class(theorem)}
        while isinstance(condition, ForAll) and condition.bound_index not in self.fixed:
            condition = condition.args[0]
            self._known.setdefault(condition, fact)
        match condition:
            case Subgradient(function=Norm(operand=v, order=p)) if (
                v == condition.argument and p == constant(2)
            ):
                along = eq(
                    condition.function.subs({v: condition.point}) * condition.slope, condition.point
                )
                indices = self.names.variables(
                    i for i in condition.free_indices if i not in self.fixed
                )
                point, slope = map(self.names.term, (condition.point, condition.slope))
                proof = direction_of(self, theorem, indices, point, slope)
                self.record(along, "the subgradient of the 2-norm", proof, [fact])
            case Subgradient(function=Norm(operand=v, order=p)) if (
                v == condition.argument
                and p == ONE
                and not condition.free_indices
                and self._is_about_entries()
            ):
                self._record_signs(condition, fact)
        return fact

    def _is_about_entries(self) -> bool:
        claim = self.statement.claim
        return isinstance(claim, Holds) and bool(
            self.fixed or getattr(claim.condition, "operand_shape", ())
        )

    def _record_signs(self, member: Subgradient, fact: Fact) -> None:
        """A subgradient of the 1-norm has the sign of each entry, as no g_k·v_k is above |v_k|."""
        k = fresh_index(member.point.shape[0], member)
        g, v = member.slope[k], member.point[k]
        signs, inner = (abs(g) <= 1) & eq(g * v, abs(v)), self.only([fact.theorem])
        goal, index, gap = self.formula(signs), self.names.variable(k), abs(v) - g * v

        def proof() -> Theorem:
            _, (step,) = added_up([index], inner.deduce(self.names.term(gap) >= 0))
            return inner.deduce(goal, [fact.theorem, generalise(step, [index])])

        premises = [self.session.chained(self.signed), fact.theorem]
        theorem = self.session.on_credit(None, goal, premises, proof)
        self.record(signs, "the subgradient of the 1-norm", theorem, [fact])

    def supposed(
        self, condition: Condition, reason: str, theorem: Theorem, about: Topic | None = None
    ) -> Fact:
        """Record a condition that is assumed, and with it what it needs in order to be defined."""
        fact = self.record(condition, reason, theorem, about=about)
        self.prepare(condition)
        return fact

    def prepare(self, *nodes: Node) -> None:
        """Tell the normal form the signs that it needs in order to simplify the nodes."""
        stated = [self.names.term(node) for node in nodes]
        if any(
            isinstance(p, Application) and not p.atom.is_built_in
            for node in nodes
            for p in node.walk()
        ):
            self._note_declared_signs(stated)
        note_sums_of_squares(self, *stated)
        note_quadratic_forms(self, *stated)
        self.note_signs(*stated)

    def _note_declared_signs(self, stated: Sequence[Term]) -> None:
        rules = [
            f
            for f in self.facts
            if f.conclusion.op == "forall" and f.conclusion.args[0].args[0].op == "implies"
        ]
        for applied in {
            part: None for term in stated for part in term.walk() if part.op == "apply"
        }:
            for rule in rules:
                sign = rule.conclusion.args[0].args[0].args[1]
                is_about_it = sign.op in ("le", "lt") and sign.args[1].args[:1] == applied.args[:1]
                if is_about_it and sign.args[0].op == "number":
                    self._learn_sign(rule, applied, sign.op)

    def _learn_sign(self, rule: Theorem, applied: Term, op: str) -> None:
        goal = over_loose_indices(applied > 0 if op == "lt" else applied >= 0)
        if goal is not None and not self.is_evident(goal):
            try:
                self.learn(
                    for_all_indices(
                        self, goal, lambda c, sign: c.apply(specialise(rule, sign.args[1].args[1:]))
                    )
                )
            except Stuck:
                return

    def define(self, node: Node) -> list[Fact]:
        """Show that `node` is defined."""
        found = [
            self._known.get(c) or self._decided(c, "", None, FULL_EFFORT) for c in domain(node)
        ]
        self.prepare(node)
        return found

    def show(
        self,
        goal: Condition,
        title: str = "",
        using: Sequence[Fact] | None = None,
        effort: int = FULL_EFFORT,
    ) -> Fact:
        """Show that the goal is defined, and follows from the facts `using`; by default, all."""
        return self._decided(goal, title, using, effort, self.define(goal))

    def _decided(
        self,
        goal: Condition,
        title: str,
        using: Sequence[Fact] | None,
        effort: int,
        defined: Sequence[Fact] = (),
    ) -> Fact:
        self.prepare(goal)
        unlisted = [fact for fact in self.facts if fact not in self.lines]
        facts = None if using is None else [*(line.theorem for line in using), *unlisted]
        try:
            theorem = self.deduce(self.formula(goal), facts, effort)
        except Stuck as stuck:
            raise Stuck(
                f"{title or 'for all to be defined'}: {goal}", self._lead(stuck.model)
            ) from None
        uses, scripts = self.behind(theorem)
        how = "by SMT" if scripts else "by normal form"
        return self.record(
            goal, f"{title or 'definedness'}, {how}", theorem, [*uses, *defined], scripts
        )

    def behind(self, theorem: Theorem) -> tuple[list[Fact], list[str]]:
        """The lines that a theorem cites, and the scripts of z3's decisions since those."""
        lines, scripts, seen, pending = dict[Fact, None](), dict[str, None](), set(), [theorem]
        while pending:
            if (step := pending.pop()) in seen:
                continue
            seen.add(step)
            if step in self.lines:
                lines[self.lines[step]] = None
            elif step in self.session.decisions:
                origins, script = self.session.decisions[step]
                pending += origins
                scripts |= {script: None} if script else {}
            elif step not in self.facts:
                pending += step.premises[step.rule in ("cases", "arithmetic") :]
        return list(lines), list(scripts)

    def _lead(self, model: Any) -> dict[Symbol, Fraction] | None:
        owners = ((self.names.owners.get(name), value) for name, value in (model or {}).items())
        chosen = {s: v for s, v in owners if isinstance(s, Symbol) and s.role != "optimal"}
        return {s: v for s, v in chosen.items() if not s.may_be_infinite} or None

    def add_up(self, fact: Fact, index: Index, weight: Expression = ONE) -> Fact:
        """Sum a scalar comparison over an index. An equation may be weighted first.

        The sum of terms that are not negative is also at least each of them.
        """
        given = fact.statement
        if not isinstance(given, Relation) or given.operand_shape or given.sign not in ADDITIVE:
            raise Stuck(f"only a comparison of scalars can be summed, not {given}")
        if index in self.fixed or (weight != ONE and given.operator != "=="):
            raise Stuck(f"{given} cannot be weighted by {weight} and summed over {index}")
        term = multiply(weight, given.left - given.right)
        whole, uses = sum_over(term, index), [fact, *self.define(term)]
        summed: Condition = relation(given.operator, whole, 0)
        if given.operator in (">=", "<="):
            summed = summed & relation(given.operator, whole, term)
        goal, inner = self.formula(summed), self.only([fact.theorem])
        others = self.names.variables(
            i for i in term.free_indices if i != index and i not in self.fixed
        )
        signed = self.names.term(-term if given.operator in ("<=", "<") else term)

        def proof() -> Theorem:
            return _summed(inner, goal, others, self.names.variable(index), signed, given.operator)

        premises = [self.session.chained(self.signed), fact.theorem]
        return self.record(
            summed,
            f"summed over {index}",
            self.session.on_credit(None, goal, premises, proof),
            uses,
            about=weight,
        )

    def some_subgradient(self, wanted: Subgradient) -> Expression:
        """A new symbol for a subgradient of this finite convex function at this point."""
        f = wanted.function
        if (
            not (isinstance(f, Abstract) and f.operand == wanted.argument)
            and explicit(wanted) is None
        ):
            raise Stuck(f"{f} is not known to have a subgradient everywhere")
        indices = tuple(dict.fromkeys((*f.free_indices, *wanted.point.free_indices)))
        root = self.new_symbol("g", (*(i.size for i in indices), *wanted.point.shape))
        member = Subgradient.make((root[indices], f, wanted.point))
        uses, names = self.define(member), self.names
        outer = function([names.variable(wanted.argument)], names.term(f))
        existence = some_subgradients(
            self, names.variables(indices), outer, names.term(wanted.point)
        )
        _, chosen = self.obtain(existence, [names.variable(root)])
        self.record(member, "some subgradient", self.deduce(self.formula(member), [chosen]), uses)
        return member.slope

    def new_symbol(self, name: str, shape: tuple) -> Symbol:
        """A symbol that differs from all others, those of other branches included."""
        primes = "′" * (1 + sum(s.name.rstrip("′") == name for s in self._new_symbols))
        new = Symbol.make(
            (),
            (
                name + primes,
                shape,
                "data",
                Declaration(),
                self.session.fresh(name, "real").label[0],
            ),
        )
        self._new_symbols[new] = None
        return new


def _summed(
    context: Context, goal: Term, others: Sequence[Term], index: Term, term: Term, operator: str
) -> Theorem:
    each = context.deduce(terms.eq(0, term) if operator == "==" else term >= 0)
    if operator == "==":
        found = [generalise(sum_of_zeros(context, [index], each), others)]
    else:
        whole, (step,) = added_up([index], each)
        found = [generalise(whole, others), generalise(step, [*others, index])]
        found += (
            [generalise(context.deduce(term > 0), [*others, index])]
            if operator in ("<", ">")
            else []
        )
    return context.deduce(goal, found)
