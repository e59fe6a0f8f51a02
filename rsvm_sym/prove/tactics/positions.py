"""Goals about entries at computed positions: selection, shifted sums, and induction."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce

from rsvm_sym.kernel.definitions import is_whole, selected
from rsvm_sym.kernel.polynomials import FREE, Indeterminate, Polynomial, Slot
from rsvm_sym.kernel.terms import REAL, Size, Term, eq, function, make, size_term
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.inequalities import sum_of_zeros
from rsvm_sym.prove.tactics.logic import Stuck, by_axiom, conjoined, detach, generalise, part
from rsvm_sym.prove.tactics.networks import Network, fresh_slots, ground_atoms, network_of
from rsvm_sym.prove.tactics.replacement import replaced
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT
from rsvm_sym.prove.tactics.spelling import polynomial_term, product_term, slot_term

MAX_SUMS, _LARGEST_COEFFICIENT = 16, 12


class Positions:
    """`values` has, for each size such as n − 1, its term in the other sizes."""

    def __init__(self, values: Mapping[Size, Term]) -> None:
        self._values = values

    def value_of(self, size: Size) -> Term:
        return self._values.get(size, size_term(size))

    def __call__(
        self, context: Context, goal: Term, facts: Sequence[Theorem], effort: int
    ) -> Theorem:
        inner, known = context.only(facts), list(facts)
        formulas = [goal, *(fact.conclusion for fact in facts)]
        for source in (_selections, self._shifts):
            if new := list(source(inner, formulas)):
                known += new
                with suppress(Stuck):
                    return inner.closed(inner.by_smt(goal, known, effort), context)
        raise Stuck("no shift of an index was found that shows it")

    def _shifts(self, context: Context, formulas: Sequence[Term]) -> Iterator[Theorem]:
        """Each sum without its first term, and without its last."""
        sums = [atom for atom in ground_atoms(context, formulas) if atom.kind == "sum"][:MAX_SUMS]
        sizes = dict.fromkeys([*self._values, *(s.type.size for atom in sums for s in atom.bound)])
        t, value = context.session.fresh("t", REAL), self.value_of
        for network in (network_of(context, atom) for atom in sums):
            for slot in network.summed:
                index, size = slot_term(slot), slot.type.size
                f = function([t], at_a_number(network.along(slot)(index), index, t))
                shorter = [s for s in sizes if context.is_evident(eq(value(s) + 1, value(size)))]
                yield from (by_axiom("last_term", s, size, f=f, b=value(s)) for s in shorter)
                has_a_position = any(
                    a.kind in ("zero", "position", "raise") for a in network.body.factors
                )
                shifted = [(s, f) for s in shorter + [size] * has_a_position]
                for s, g in shifted + [(size, function([t], f(t - 1)))] * has_a_position:
                    yield by_axiom("telescoping", s, f=g, b=value(s))

    def by_induction(self, context: Context, goal: Term, size: Size, index: Term | None) -> Theorem:
        """In steps over a range of this size: up to the goal's index, or else up to the size."""
        t, end = context.session.fresh("t", REAL), self.value_of(size)
        if index is not None:
            holds, end = at_a_number(goal, index, t), make("position", index)
        elif len(named := [p for p in end.walk() if p.op == "size"]) == 1:
            holds = replaced(goal, lambda p: named[0] + t - end if p is named[0] else None)
        else:
            raise Stuck("the range has no one size to induct on")

        def step(inner: Context, _: list[Term], passes: Term) -> Theorem:
            return inner.supposing(passes, lambda c, _, following: c.deduce(following))

        return context.by_algebra(goal, inducted(context, function([t], holds), size, end, step))


def inducted(
    context: Context, holds: Term, size: Size, end: Term, step: Callable[..., Theorem]
) -> Theorem:
    """The predicate at `end`. `step` shows, at an index of this size, that it passes on."""
    rule = by_axiom("induction", size, P=holds, a=end)
    start, each, _, *bounds = rule.conclusion.args[0].args
    known = context.deduce(start), context.for_any(each, step), whole(context, end)
    return detach(rule, conjoined(*known, *map(context.deduce, bounds)))


def at_a_number(term: Term, index: Term, position: Term) -> Term:
    """The term with each entry at the index taken at a position, which is any number."""

    def replacement(piece: Term) -> Term | None:
        if index not in piece.free:
            return piece
        if index not in piece.args:
            return None
        if piece.type != REAL:
            raise Stuck("an index stands where no number can")
        return position if piece.op == "position" else selected(function([index], piece), position)

    return replaced(term, replacement)


def whole(context: Context, number: Term) -> Theorem:
    """That a sum of whole multiples of sizes and positions is an integer."""

    def less(left: Theorem, right: Theorem) -> Theorem:
        a, b = (fact.conclusion.args[0].args[0].args[1] for fact in (left, right))
        return detach(part(by_axiom("whole_numbers", 1, a=a, b=b), 3), conjoined(left, right))

    one = part(by_axiom("whole_numbers", 1), 0)
    found = zero = less(one, one)
    for monomial, c in context.normaliser.polynomial(number).terms:
        atom = Polynomial(((monomial, 1),)).atom
        if (
            c % 1
            or max(c, -c) > _LARGEST_COEFFICIENT
            or (monomial and getattr(atom, "kind", "") not in ("size", "position"))
        ):
            raise Stuck("a position is not shown to be an integer")
        if atom is None:
            leaf = one
        elif atom.kind == "size":
            leaf = part(by_axiom("whole_numbers", atom.label), 1)
        else:
            (slot,) = atom.positions
            leaf = part(by_axiom("whole_numbers", slot.type.size, i=slot_term(slot)), 2)
        found = reduce(less, [less(zero, leaf) if c > 0 else leaf] * abs(int(c)), found)
    return context.by_algebra(is_whole(number), found)


def _index_at(context: Context, slot: Slot, position: Term) -> tuple[Term, Theorem]:
    """Choose an index of the slot's type that has this position."""
    rule = by_axiom("position_exists", slot.type.size, a=position)
    premise, conclusion = rule.conclusion.args
    try:
        known = [whole(context, position)]
    except Stuck:
        existence = context.by_smt(conclusion, context.facts, QUICK_EFFORT)
    else:
        known += (context.by_smt(bound, context.facts, QUICK_EFFORT) for bound in premise.args[1:])
        existence = detach(rule, conjoined(*known))
    (index,), chosen = context.obtain(existence)
    return index, chosen


def _tests(context: Context, network: Network) -> Iterator[tuple[Slot, Polynomial, Network]]:
    """Each summed slot that a factor holds to one position, that position, and the rest."""
    algebra = context.normaliser.algebra
    for test in sorted(atom for atom in network.body.factors if atom.kind == "zero"):
        for slot in network.summed:
            own = algebra.expanded(algebra.position(slot))
            if slope := dict(test.args[0].terms).get(own.terms[0][0]):
                position = own - test.args[0].scaled(1 / Fraction(slope))
                if slot not in position.slots:
                    yield slot, position, Network(network.body.without(test), network.summed)


def _selections(context: Context, formulas: Sequence[Term]) -> Iterator[Theorem]:
    """That a sum which selects an entry is that entry, and that some index has its position."""
    normal, algebra, placed = context.normaliser.polynomial, context.normaliser.algebra, set()
    sums = dict.fromkeys(a for f in formulas for a in sorted(normal(f).walk()) if _selects(a))
    for atom in list(sums)[:MAX_SUMS]:
        loose = sorted((slot for slot in atom.slots if slot.level > FREE), key=repr)
        opening = dict(zip(loose, fresh_slots(context, loose), strict=True))
        free = algebra.renamed(Polynomial.single(atom), opening).atom
        around = [*map(slot_term, opening.values())]
        for slot, position, rest in _tests(context, network_of(context, free)) if free else ():
            index, t = slot_term(slot), polynomial_term(position)
            with suppress(Stuck):
                if position.slots.isdisjoint(rest.summed):
                    rule = by_axiom(
                        "entry_at_a_position", slot.type.size, v=rest.along(slot), a=t, i=index
                    )
                    yield generalise(rule, [*around, index])
                    if not loose and (slot.type, position) not in placed:
                        placed.add((slot.type, position))
                        yield _index_at(context, slot, t)[1]
                elif not rest.body.split([slot])[1].factors:
                    yield generalise(_met_once(context, slot, t, rest), around)


def _selects(atom: Indeterminate) -> bool:
    is_plain = all(slot.is_index or slot.level <= FREE for slot in atom.slots)
    return is_plain and atom.kind == "sum" and any(a.kind == "zero" for a in atom.args[0].atoms)


def _met_once(context: Context, slot: Slot, position: Term, rest: Network) -> Theorem:
    """Σ_k Σ_l [l = t(k)]·v(k) = Σ_k v(k), since each t(k) is on the axis of l."""
    inner, terms = context.branch(), function([slot_term(slot)], product_term(rest.body))
    index, chosen = _index_at(inner, slot, position)
    rule = by_axiom("entry_at_a_position", slot.type.size, v=terms, a=position, i=index)
    others = [slot_term(other) for other in rest.summed if other != slot]
    return sum_of_zeros(context, others, inner.closed(detach(rule, chosen), context))
