"""Goals about matrices: quadratic forms at the vectors in play, and equations in products."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress

from rsvm_sym.kernel.definitions import axes, entrywise, inner, semidefinite
from rsvm_sym.kernel.terms import (
    FunctionType,
    IndexType,
    Term,
    choice,
    eq,
    function_of,
    make,
    variable,
)
from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.prove.tactics.context import Context
from rsvm_sym.prove.tactics.contractions import Contractions
from rsvm_sym.prove.tactics.inequalities import about_numbers, surplus
from rsvm_sym.prove.tactics.logic import (
    Stuck,
    assume,
    at,
    by_axiom,
    conjoined,
    detach,
    discharge,
    generalise,
    parts,
    specialise,
    unfolded,
)
from rsvm_sym.prove.tactics.networks import at_new_indices, ground_atoms, halves, network_of

MAX_VECTORS, MAX_PAIRED, MAX_BLOCK_INSTANCES = 8, 3, 24
_PREDICATES = ("semidefinite", "definite")


def _is_of_a_matrix(formula: Term) -> bool:
    return formula.op == "call" and formula.label.name in _PREDICATES


def by_matrices(context: Context, goal: Term, facts: Sequence[Theorem], effort: int) -> Theorem:
    if _is_of_a_matrix(goal):
        return context.folded(goal, lambda inner, body: inner.deduce(body, facts, effort))
    if goal.op == "or" and any(part.op in ("call", "forall") for part in goal.walk()):
        premise = make("and", *(p.args[0] if p.op == "not" else ~p for p in goal.args[:-1]))
        last = context.deduce(goal.args[-1], [*facts, assume(premise)], effort)
        return context.by_algebra(goal, discharge(last, premise))
    known, contractions = list(facts), Contractions(context, facts)
    formulas = [goal, *(fact.conclusion for fact in facts)]
    forms = _Forms(context, facts, formulas)
    sources = {1: forms.singles, 3: forms.combined, 4: forms.pairs}
    for stage in range(5):
        new = sources[stage]() if stage in sources else []
        about = [goal] if stage == 2 else [*formulas, *(fact.conclusion for fact in new)]
        if new := [*new, *contractions.about(about, expanding=stage == 2)]:
            known += new
            with suppress(Stuck):
                return context.by_smt(goal, known, effort)
    raise Stuck("no product of matrices was found that shows it")


class _Forms:
    """The quadratic forms that are known not to be negative. The plain square is always one."""

    def __init__(
        self, context: Context, facts: Sequence[Theorem], formulas: Sequence[Term]
    ) -> None:
        self._context, self._atoms = context, set(ground_atoms(context, formulas))
        self._matrices: dict[object, tuple[list[Term], Theorem]] = {}
        self._forms: dict[object, tuple[list[Term], Theorem]] = {}
        for fact in facts:
            for indices, piece in at_new_indices(context.session, fact):
                self._take(indices, piece)
        self._vectors: dict[IndexType, dict[object, Term]] = {}
        for vector in _vectors_in(context, formulas):
            alike = self._vectors.setdefault(vector.type.arguments[0], {})
            if len(alike) < MAX_VECTORS:
                alike.setdefault(context.normaliser.polynomial(vector), vector)
        for axis in self._vectors:
            v = context.session.fresh("v", FunctionType((axis,), "real"))
            self._take([], generalise(context.by_algebra(inner(v, v) >= 0), [v]))

    def _take(self, indices: list[Term], fact: Theorem) -> None:
        formula, key = fact.conclusion, self._context.normaliser.polynomial
        if _is_of_a_matrix(formula):
            if formula.label.name == "semidefinite":
                self._matrices.setdefault(key(formula), (indices, fact))
            for piece in parts(unfolded(fact)):
                self._take(indices, piece)
        elif formula.op == "forall" and all(len(axes(v.type)) == 1 for v in formula.args[0].label):
            self._forms.setdefault(formula, (indices, fact))

    def _along(self, kind: FunctionType) -> list[Term]:
        if kind.arguments[0].size == 1:
            return [function_of(kind.arguments, lambda _: 1)]
        return list(self._vectors.get(kind.arguments[0], {}).values())

    def _telling(self, form: Theorem) -> list[Term]:
        """The vectors at which a form has a term that is in play, or may get one by an inverse."""
        binder, normal = form.conclusion.args[0], self._context.normaliser.polynomial

        def is_telling(vector: Term) -> bool:
            bounds = (part for part in binder(vector).walk() if part.op in ("le", "lt"))
            sides = (normal(surplus(bound)) for bound in bounds)
            has_an_inverse = any(atom.kind == "apply" for atom in normal(vector).walk())
            is_square = len(form.conclusion.free) == 0
            return (
                any(self._atoms.intersection(s.atoms) for s in sides) or has_an_inverse > is_square
            )

        return [*filter(is_telling, self._along(binder.type.arguments[0]))]

    def singles(self) -> list[Theorem]:
        found = list(self._inner_products())
        for indices, form in self._forms.values():
            kinds = form.conclusion.args[0].type.arguments
            options = [self._along(kind) for kind in kinds]
            if not kinds[1:]:
                options = [self._telling(form) or options[0][:1] * bool(form.conclusion.free)]
            else:
                options[1:] = (
                    [*vs, *(entrywise(Term.__neg__, v) for v in vs)] for vs in options[1:]
                )
                options = [
                    [*vs, function_of(k.arguments, lambda _: 0)]
                    for vs, k in zip(options, kinds, strict=True)
                ]
            chosen = itertools.islice(itertools.product(*options), MAX_BLOCK_INSTANCES)
            found += (generalise(specialise(form, vectors), indices) for vectors in chosen)
        return found

    def _inner_products(self) -> Iterator[Theorem]:
        """⟨A, B⟩ ≥ 0, where one of the two may be the identity."""
        context, matrices = self._context, list(self._matrices.values())
        for kind in dict.fromkeys(fact.conclusion.args[0].type for _, fact in matrices):
            identity = function_of(axes(kind), _kronecker)
            matrices.append(([], context.folded(semidefinite(identity), Context.by_algebra)))
        for (ours, first), (theirs, second) in itertools.combinations(matrices, 2):
            A, B = (fact.conclusion.args[0] for fact in (first, second))
            if A.type == B.type:
                rule = by_axiom("semidefinite_cone_is_self_dual", axes(A.type)[0].size, A=A, B=B)
                yield generalise(detach(rule, conjoined(first, second)), [*ours, *theirs])

    def _with_two_vectors(self) -> Iterator[tuple[list[Term], Theorem, Term, Term]]:
        for indices, form in self._forms.values():
            binder = form.conclusion.args[0]
            if len(binder.label) == 1 and binder.args[0].op == "le":
                for u, v in itertools.combinations(self._telling(form)[:MAX_PAIRED], 2):
                    yield indices, form, u, v

    def combined(self) -> list[Theorem]:
        """Each form at the sum and at the difference of two vectors."""
        return [
            generalise(specialise(form, [entrywise(combine, u, v)]), indices)
            for indices, form, u, v in self._with_two_vectors()
            for combine in (Term.__sub__, Term.__add__)
        ]

    def pairs(self) -> list[Theorem]:
        return [
            generalise(self._cauchy_schwarz(form, u, v), indices)
            for indices, form, u, v in self._with_two_vectors()
        ]

    def _cauchy_schwarz(self, form: Theorem, u: Term, v: Term) -> Theorem:
        """(uᵀKv)² ≤ uᵀKu·vᵀKv, from the form at a few combinations of u and v."""

        def there(s: object, t: object) -> Theorem:
            return specialise(form, [entrywise(lambda x, y: s * x + t * y, u, v)])

        a, c, both = (there(*pair).conclusion.args[1] for pair in ((1, 0), (0, 1), (1, 1)))
        values = {"a": a, "b": (both - a - c) / 2, "c": c}
        rule = at(_discriminant(), **values)
        known = (there(*pair) for pair in _combinations(**values))
        found = detach(rule, self._context.by_algebra(rule.conclusion.args[0], *known))
        return self._context.because("the Cauchy–Schwarz inequality", found)


def _combinations(a: Term, b: Term, c: Term) -> list[tuple[object, object]]:
    return [(1, 0), (0, 1), (1, 1), (1, -1), (c, -b), (-b, a)]


def _discriminant() -> Theorem:
    a, b, c = map(variable, "abc")
    forms = (a * s * s + 2 * b * s * t + c * t * t >= 0 for s, t in _combinations(a, b, c))
    return about_numbers(make("and", *forms), b * b <= a * c)


def _kronecker(i: Term, j: Term) -> Term:
    return choice(eq(make("position", i), make("position", j)), 1, 0)


def _vectors_in(context: Context, formulas: Sequence[Term]) -> Iterator[Term]:
    """Formula by formula: the halves of its sums, its own vectors, and units at its indices."""
    for formula in formulas:
        for atom in ground_atoms(context, [formula]):
            yield from halves(network_of(context, atom))
        for part in formula.walk():
            if part.op in ("variable", "index") and isinstance(part.type, IndexType):
                yield function_of([part.type], lambda k, unit=part: _kronecker(unit, k))
            elif part.op == "variable" and [*map(type, axes(part.type))] == [IndexType]:
                yield entrywise(lambda entry: entry, part)
