"""The claim that a function is the Lagrangian of the problem before it.

Authors differ in the names and signs of their multipliers, and some leave constraints out. So each
multiplier is first matched with a constraint by its term's value at one point.
"""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from rsvm_sym.api.functions import evaluate
from rsvm_sym.documents.finding.assertions import (
    Assertion,
    NoClaimError,
    Reading,
    asserted,
    reading_of,
)
from rsvm_sym.documents.finding.comparisons import name_of
from rsvm_sym.documents.meaning.interpretation import Meaning, Request
from rsvm_sym.documents.meaning.recipes import call, carried_out
from rsvm_sym.documents.meaning.roles import Roles, roles_in
from rsvm_sym.documents.meaning.sets import call_form, named
from rsvm_sym.documents.meaning.statements import Resolved
from rsvm_sym.documents.outline import Outline, Posed
from rsvm_sym.documents.parsing.clauses import INDEX_LETTERS
from rsvm_sym.documents.parsing.syntax import Syntax, UnreadError, node, stem
from rsvm_sym.errors import Error
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.symbols import Symbol, sizes_in
from rsvm_sym.numbers.instance import Instance

_SIZE = 3
_FACTORS = tuple(Fraction(sign * k, 2) for k in (2, 4, 1) for sign in (1, -1))


def lagrangian(
    outline: Outline, site: Posed, at: int, chain: Syntax, claimed: Syntax
) -> Assertion | None:
    function, lead = call_form(chain.args[0]), outline.lead(at, 2).lower()
    if site.problem is None or not function or not _is_equated(chain, claimed):
        return None
    if stem(function[0].text) not in ("L", "Lambda") or len(function[1]) < 2:
        return None
    if "augment" in lead:
        raise UnreadError("an augmented Lagrangian is not checked")
    parameters = [symbol[0].text for p in function[1] if (symbol := named(p, INDEX_LETTERS))]
    around = outline.around(site.start, outline.tail_of(at))

    def roles(parts: Sequence[Resolved]) -> list[Roles]:
        problem, formula = parts
        own = roles_in(problem, around, inherited=[p for p in parameters if p in problem.names])
        new = [name for name in formula.names if name not in problem.names]
        multipliers = [name for name in new if name in parameters]
        is_of_it = set(own.variables) <= set(parameters) and set(new) - set(parameters) <= {
            "n",
            "m",
            "N",
        }
        if not (problem.rows and multipliers and is_of_it):
            raise NoClaimError("its symbols are not the problem's and some multipliers")
        if claimed is not chain.args[1] and not set(own.variables) <= set(formula.names):
            raise NoClaimError("some variables have been eliminated")
        return [own, Roles(multipliers)]

    def read(meaning: Meaning) -> Reading:
        signs = {
            name: -1 if fact.value[0] in ("at_most", "below") else 1
            for name in parameters
            for fact in around.near("option", name)
            if fact.value[1] == 0
        }
        try:
            return _matched(meaning, signs)
        except (Error, np.linalg.LinAlgError) as error:
            raise UnreadError(f"its multipliers could not be matched: {error}") from None

    subjects: list[Any] = [site.problem, node("scalar", claimed, text="the Lagrangian")]
    request = Request(subjects, around, roles, [site.tail, range(0)])
    assertion = asserted(
        f"it is the Lagrangian of {name_of(outline, site.at)}", [site.at, at], request, read
    )
    for reading in assertion.readings:
        known = {*reading.meaning.parts[0].names, *reading.meaning.parts[1].names}
        if reading.gloss and (unused := [name for name in parameters if name not in known]):
            reading.obstacle = (
                f"its argument {unused[0]} is never used, and a constraint has no term"
            )
    if "lagrang" not in lead:
        assertion.readings[0].doubts.append("the text does not call it a Lagrangian")
    return assertion


def _is_equated(chain: Syntax, side: Syntax) -> bool:
    return set(chain.text.split()[: chain.args.index(side, 1)]) <= {"=", ":="}


class _Probe:
    """The values of expressions at one fixed point that meets the declarations."""

    def __init__(self) -> None:
        self._random, self._values = np.random.default_rng(0), dict[str, Any]()

    def _draw(self, symbol: Symbol) -> Any:
        shape = Instance(dict.fromkeys(sizes_in(symbol), _SIZE), {}).shape(symbol.shape)
        known, value = symbol.declaration, self._random.uniform(0.2, 0.8, shape)
        if known.values:
            return self._random.choice([float(v) for v in known.values], shape)
        if known.is_symmetric:
            return value @ np.swapaxes(value, -1, -2) + np.eye(shape[-1])
        low = float(known.lower if known.lower is not None else min(0, (known.upper or 1) - 1))
        return low + value * (1 if known.upper is None else float(known.upper) - low)

    def __call__(self, expression: Expression, zero: Sequence[Symbol] = ()) -> float:
        for symbol in expression.symbols:
            if symbol.name not in self._values:
                self._values[symbol.name] = self._draw(symbol)
        values = {s.name: self._values[s.name] * (s not in zero) for s in expression.symbols}
        return float(
            evaluate(expression, **values, **{n.name: _SIZE for n in sizes_in(expression)})
        )


def _matched(meaning: Meaning, signs: Mapping[str, int]) -> Reading:
    stated, formula = meaning.recipes
    problem, written, probe = carried_out(stated), carried_out(formula), _Probe()
    names = meaning.roles[1].variables
    theirs = [carried_out(meaning.symbols[name]) for name in names]
    ours, derived = list(problem.program.multipliers), problem.lagrangian()
    base, cost = probe(written, theirs), probe(derived, ours)
    # For a maximisation, most authors keep the sign of the objective.
    sign = -1 if stated.function == "maximize" and not math.isclose(base, cost) else 1
    doubts, open_ones = list[str](), list(problem.program.constraints)
    chosen: dict[str, tuple[str, Fraction]] = {}
    scalars = [probe(s) for s in problem.program.data if not s.shape] + [_SIZE, _SIZE**2]
    unmatched, scales = [], [s**power for s in scalars if s for power in (1, -1)]
    for name, symbol in zip(names, theirs, strict=True):
        term = sign * (probe(written, [s for s in theirs if s != symbol]) - base)
        for constraint in (c for c in open_ones if c.multiplier.shape == symbol.shape):
            others = [s for s in ours if s != constraint.multiplier]
            own = probe(derived.subs({constraint.multiplier: symbol}), others) - cost
            if factor := next((k for k in _FACTORS if math.isclose(term, k * own)), None):
                if factor * signs.get(name, 1) < 0 and not constraint.is_equality:
                    factor = -factor
                    if name not in signs:
                        doubts.append(f"{meaning.spellings[name]} may be meant to be negative")
                chosen[constraint.name] = name, factor
                open_ones.remove(constraint)
                break
            if any(math.isclose(term, k * scale * own) for k in _FACTORS for scale in scales):
                doubts.append(
                    f"{meaning.spellings[name]} may be scaled by a size or a scalar of the data"
                )
        else:
            unmatched.append((name, symbol))
    for name, symbol in unmatched:
        fitting = [c for c in open_ones if c.multiplier.shape == symbol.shape]
        if not fitting:
            raise NoClaimError(f"no constraint has the shape of {name}")
        if len(fitting) > 1 or any(
            p.op in ("norm", "abs", "power", "div")
            for row in meaning.parts[0].rows
            for p in row.walk()
        ):
            doubts.append(f"{meaning.spellings[name]} may price a constraint in another form")
        chosen[fitting[0].name] = name, Fraction(signs.get(name, 1))
        open_ones.remove(fitting[0])
    if any(p.op == "norm" for p in meaning.parts[0].objective.walk()) and not math.isclose(
        sign * base, cost
    ):
        doubts.append("the objective may have been put in another form")
    recipe = call("lagrangian", stated)
    for constraint in problem.program.constraints:
        multiplier = call("multiplier", stated, constraint.name)
        name, factor = chosen.get(constraint.name, ("", Fraction(0)))
        recipe = call(
            "subs", recipe, multiplier, call("*", factor, meaning.symbols.get(name, multiplier))
        )
    gloss = "with some constraints left as its domain" * bool(open_ones)
    reading = reading_of(
        "identity", meaning, call("*", Fraction(sign), recipe), formula, gloss=gloss
    )
    reading.doubts += doubts
    return reading
