"""The terms in which two sums differ."""

from collections import Counter
from fractions import Fraction

from rsvm_sym.calculus.tidy import tidy
from rsvm_sym.kernel.polynomials import Polynomial
from rsvm_sym.language.arithmetic import Plus, Times, add, multiply
from rsvm_sym.language.expression import Expression, constant
from rsvm_sym.language.linear import Sum
from rsvm_sym.language.symbols import Index
from rsvm_sym.prove.forms import Translator
from rsvm_sym.prove.isolated_unknown import in_components


def between_sums(a: Expression, b: Expression, sides: tuple[str, str], rescale: bool) -> str:
    """The terms that only one side has, once the other is scaled to agree in as many as it can."""
    translator = Translator([a, b])
    ours, theirs = ([(t, entry_form(translator, t, e)) for t in expanded_terms(e)] for e in (a, b))
    totals = [Polynomial.of(t for _, p in side for t in p.terms) for side in (ours, theirs)]
    known = dict(totals[1].terms)
    ratios = Counter(Fraction(c) / known[m] for m, c in totals[0].terms if m in known)
    likeliest = max(ratios, key=lambda r: (ratios[r], abs(r) == 1), default=Fraction(1))
    ratio = likeliest if rescale else Fraction(1)
    odd = {monomial for monomial, _ in (totals[0] - totals[1].scaled(ratio)).terms}
    if not odd:
        return ""
    only = [
        tidy(constant(scale) * add(*(term for term, p in side if odd & {m for m, _ in p.terms})))
        for side, scale in ((ours, 1), (theirs, ratio))
    ]
    scaled = "" if ratio == 1 else f", once it is multiplied by {constant(ratio)}"
    return f"{sides[0]} has {only[0]} where {sides[1]} has {only[1]}{scaled}"


def entry_form(translator: Translator, term: Expression, whole: Expression) -> Polynomial:
    """The normal form of a term's entry, with free indices named by their order and size alone."""
    scalar = in_components(term + 0 * whole >= 0)
    counts: Counter[object] = Counter()
    renaming = {}
    for index in dict.fromkeys((*whole.free_indices, *scalar.free_indices)):
        counts[index.size] += 1
        renaming[index] = Index.make((), (f"#{counts[index.size]}", index.size))
    return translator.polynomial(scalar.left.subs(renaming))


def expanded_terms(e: Expression) -> list[Expression]:
    """The expression as a list of terms, with scalar factors and sums taken inside brackets."""
    if isinstance(e, Plus):
        return [term for part in e.args for term in expanded_terms(part)]
    if isinstance(e, Sum):
        return [e.make((term, *e.args[1:])) for term in expanded_terms(e.body)]
    if isinstance(e, Times):
        split = [k for k, factor in enumerate(e.args) if len(expanded_terms(factor)) > 1]
        if len(split) == 1:
            (k,) = split
            return [
                multiply(*e.args[:k], term, *e.args[k + 1 :]) for term in expanded_terms(e.args[k])
            ]
    return [e]
