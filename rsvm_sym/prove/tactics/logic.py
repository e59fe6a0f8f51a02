"""Short sequences of the kernel's rules that need no search."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from rsvm_sym.kernel.terms import TRUE, TRUTH, Term, forall, make, name_of, number, variable
from rsvm_sym.kernel.theorems import Theorem


class Stuck(Exception):
    """A step does not check. `model` is an SMT model against it, which may be spurious."""

    def __init__(self, message: str, model: Mapping[Any, Fraction] | None = None) -> None:
        super().__init__(message)
        self.model = model


def assume(formula: Term) -> Theorem:
    return Theorem("assume", (), (formula,))


def discharge(theorem: Theorem, formula: Term) -> Theorem:
    return Theorem("discharge", (theorem,), (formula,))


def detach(rule: Theorem, fact: Theorem) -> Theorem:
    return Theorem("detach", (rule, fact))


def cut(theorem: Theorem, fact: Theorem) -> Theorem:
    """The theorem, with the fact in place of that hypothesis."""
    if fact.conclusion not in theorem.hypotheses:
        return theorem
    return detach(discharge(theorem, fact.conclusion), fact)


def generalise(theorem: Theorem, variables: Sequence[Term], goal: Term | None = None) -> Theorem:
    if not variables:
        return theorem
    return Theorem(
        "generalise", (theorem,), (goal or forall(variables, theorem.conclusion), *variables)
    )


def specialise(theorem: Theorem, values: Sequence[Term]) -> Theorem:
    return Theorem("specialise", (theorem,), tuple(values)) if values else theorem


def instantiate(theorem: Theorem, values: Mapping[Term, Any]) -> Theorem:
    terms = {old: new if isinstance(new, Term) else number(new) for old, new in values.items()}
    pairs = tuple((old, new) for old, new in terms.items() if old is not new)
    return Theorem("instantiate", (theorem,), pairs) if pairs else theorem


def at(theorem: Theorem, /, **values: Any) -> Theorem:
    """The theorem with values for the free variables of these names."""
    named = {name_of(v): v for v in theorem.conclusion.free}
    return instantiate(
        theorem, {named[name]: value for name, value in values.items() if name in named}
    )


@cache
def _axiom(name: str, sizes: tuple[Any, ...]) -> Theorem:
    return Theorem("axiom", (), (name, *sizes))


def by_axiom(name: str, /, *sizes: Any, **values: Any) -> Theorem:
    return at(_axiom(name, sizes), **values)


# The context of a normal form that knows nothing.
NO_SIGNS = discharge(assume(TRUE), TRUE)


def plainly(goal: Term, *premises: Theorem, splits: Any = ()) -> Theorem:
    """By algebra and logic, without any sign."""
    return Theorem("cases", (NO_SIGNS, *premises), (goal, splits))


def _letters(count: int) -> list[Term]:
    return [variable(f"p{k}", TRUTH) for k in range(count)]


@cache
def _projection(count: int, position: int) -> Theorem:
    whole = make("and", *_letters(count))
    return discharge(plainly(whole.args[position], assume(whole)), whole)


def part(theorem: Theorem, position: int) -> Theorem:
    """One part of a conjunction."""
    parts = theorem.conclusion.args
    values = dict(zip(_letters(len(parts)), parts, strict=True))
    return detach(instantiate(_projection(len(parts), position), values), theorem)


def parts(theorem: Theorem) -> list[Theorem]:
    """The parts of a conjunction, and of those among them."""
    if theorem.conclusion.op != "and":
        return [theorem]
    return [inner for k in range(len(theorem.conclusion.args)) for inner in parts(part(theorem, k))]


@cache
def _conjunction(count: int) -> Theorem:
    return plainly(make("and", *_letters(count)), *map(assume, _letters(count)))


def conjoined(*theorems: Theorem) -> Theorem:
    values = zip(_letters(len(theorems)), (t.conclusion for t in theorems), strict=True)
    whole = instantiate(_conjunction(len(theorems)), dict(values))
    for theorem in theorems:
        whole = cut(whole, theorem)
    return whole


def unfolded(theorem: Theorem) -> Theorem:
    """The definition of the predicate that the theorem concludes."""
    return detach(part(Theorem("unfold", (), (theorem.conclusion,)), 0), theorem)


def folding(call: Term) -> Theorem:
    """That its definition implies the predicate."""
    return part(Theorem("unfold", (), (call,)), 1)


def definition_of(call: Term) -> Term:
    return Theorem("unfold", (), (call,)).conclusion.args[0].args[1]


def first_success(attempts: Iterable[Callable[[], Any]]) -> Any:
    """The result of the first attempt that checks. If none does, the first one's failure."""
    failures = []
    for attempt in attempts:
        try:
            return attempt()
        except Stuck as failure:
            failures.append(failure)
    raise failures[0] if failures else Stuck("no proof rule applies")
