"""A sum of products as a network: its factors, joined by the indices that they share."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from rsvm_sym.kernel.algebra import Algebra
from rsvm_sym.kernel.normal_form import slot_of
from rsvm_sym.kernel.polynomials import FREE, Indeterminate, Polynomial, Product, Slot
from rsvm_sym.kernel.ring import alone
from rsvm_sym.kernel.terms import Term, function, total
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.entailment import is_over_indices
from rsvm_sym.prove.tactics.logic import parts, specialise
from rsvm_sym.prove.tactics.session import Session
from rsvm_sym.prove.tactics.spelling import product_term, slot_term


class Network(NamedTuple):
    """The sum of `body` over the free slots `summed`."""

    body: Product
    summed: tuple[Slot, ...]

    @property
    def term(self) -> Term:
        return total([*map(slot_term, self.summed)], product_term(self.body))

    def along(self, slot: Slot) -> Term:
        """The vector of its sums over the other slots."""
        others = tuple(other for other in self.summed if other != slot)
        return function([slot_term(slot)], Network(self.body, others).term)


def fresh_slots(context: Context, slots: Iterable[Slot]) -> tuple[Slot, ...]:
    return tuple(slot_of(context.session.fresh("j", slot.type)) for slot in slots)


def network_of(context: Context, atom: Indeterminate) -> Network:
    if atom.kind != "sum":
        return Network(alone(atom), ())
    algebra, slots = context.normaliser.algebra, fresh_slots(context, atom.bound)
    return Network(algebra.factored(algebra.instance(atom, slots)), slots)


def ground_atoms(context: Context, formulas: Iterable[Term]) -> list[Indeterminate]:
    """Those in which no slot has a binder outside. The first formula's come first."""
    each = (sorted(context.normaliser.polynomial(formula).walk()) for formula in formulas)
    atoms = dict.fromkeys(itertools.chain(*each))
    return [atom for atom in atoms if all(slot.level <= FREE for slot in atom.slots)]


def at_new_indices(session: Session, fact: Theorem) -> list[tuple[list[Term], Theorem]]:
    """Each part of a fact, under its conjunctions and its quantifiers over indices."""
    if fact in session.opened:
        return session.opened[fact]
    found = []
    for piece in parts(fact):
        if is_over_indices(piece.conclusion):
            own = session.fresh_for(piece.conclusion.args[0])
            inner = at_new_indices(session, specialise(piece, own))
            found += [([*own, *more], theorem) for more, theorem in inner]
        else:
            found.append(([], piece))
    return session.opened.setdefault(fact, found)


def embeddings(
    algebra: Algebra,
    factors: Sequence[Indeterminate],
    movable: frozenset[Slot],
    target: Product,
    mapping: Mapping[Slot, Slot],
) -> Iterator[tuple[Mapping[Slot, Slot], Product]]:
    """Each renaming under which the factors divide the target, and the quotient."""
    if not factors:
        yield mapping, target
        return
    first = factors[0]
    slots = sorted((first.slots & movable) - mapping.keys(), key=repr)
    for atom in sorted(
        a for a, e in target.factors.items() if a.order[1] == first.order[1] and e >= 1
    ):
        options = [sorted((s for s in atom.slots if s.type == own.type), key=repr) for own in slots]
        for images in itertools.product(*options):
            wider = {**mapping, **dict(zip(slots, images, strict=True))}
            if algebra.renamed(Polynomial.single(first), wider).atom is atom:
                yield from embeddings(algebra, factors[1:], movable, target.without(atom), wider)


def halves(network: Network) -> Iterator[Term]:
    """The vectors u and v of each way to read the network as u·v."""
    for slot in network.summed:
        others = set(network.summed) - {slot}
        for start in sorted(atom for atom in network.body.factors if slot in atom.slots):
            part = {start}
            for _ in network.body.factors:
                joints = others & {s for atom in part for s in atom.slots}
                part |= {atom for atom in network.body.factors if atom.slots & joints}
            body = Product(1, {a: e for a, e in network.body.factors.items() if a in part})
            if body.factors == {start: 2}:
                yield Network(alone(start), ()).along(slot)
            elif len(part) < len(network.body.factors):
                yield Network(body, tuple(s for s in network.summed if s in joints)).along(slot)
