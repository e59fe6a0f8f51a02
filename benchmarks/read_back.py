"""Whether `rs.from_latex` reads what `rs.latex` prints, on the claim fuzzer's formulas.

Run `python -m benchmarks.read_back --claims 1000`. Each expression and problem of each claim is
printed, and read with its symbols' shapes. The two must have one value at a random point.
"""

import argparse
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

import rsvm_sym as rs
from benchmarks.claim_fuzzer.generation import generate
from benchmarks.claim_fuzzer.script import build
from rsvm_sym.claims.claim import leaves_of
from rsvm_sym.language.conditions import Relation
from rsvm_sym.language.program import Program
from rsvm_sym.language.sizes import dims_of, form_of_size, written
from rsvm_sym.language.symbols import Symbol, sizes_in

SAME, REFUSED, DIFFERENT, UNJUDGED = "the same", "refused", "different", "not evaluated"
BEYOND = "left out, since it has an optimum or a worst case"


def subjects(seed: int, claims: int) -> Iterator[Any]:
    """The problems of the claims, and the two sides of their comparisons."""
    for number in range(claims):
        with warnings.catch_warnings(action="ignore"):
            try:
                claim = build(generate(seed, number))
            except rs.Error:
                continue
        for part in (part for leaf in leaves_of(claim) for part in vars(leaf).values()):
            if isinstance(part, Program):
                yield rs.Problem(part)
            elif isinstance(part, Relation):
                yield from (side for side in part.args if side.symbols)


def _formulas(subject: Any) -> list[Any]:
    if not isinstance(subject, rs.Problem):
        return [subject]
    program = subject.program
    excesses = (
        rs.sum(c.excess, *c.indices) if c.indices else c.excess for c in program.constraints
    )
    return [program.cost, *excesses]


def _declaration(symbol: Symbol) -> str:
    sizes = r" \times ".join(str(getattr(s, "name", s)).replace("−", "-") for s in symbol.shape)
    name = rs.latex(symbol)
    shape = rf"{name} \in \mathbb{{R}}" + f"^{{{sizes}}}" * bool(sizes)
    return shape + f"; {name} is symmetric" * symbol.declaration.is_symmetric


def _shape(symbol: Symbol, sizes: dict[str, int]) -> list[int]:
    return [
        size
        if isinstance(size, int)
        else round(
            rs.evaluate(
                written(form_of_size(size)), **{n.name: sizes[n.name] for n in dims_of(size)}
            )
        )
        for size in symbol.shape
    ]


def _value(symbol: Symbol, sizes: dict[str, int], rng: np.random.Generator) -> np.ndarray:
    shape = _shape(symbol, sizes)
    known, value = symbol.declaration, rng.uniform(0.2, 0.8, shape)
    if known.values:
        return rng.choice([float(v) for v in known.values], shape)
    if known.is_symmetric:
        return value @ np.swapaxes(value, -1, -2) + np.eye(shape[-1])
    low = float(known.lower if known.lower is not None else min(0, (known.upper or 1) - 1))
    return low + value * (1 if known.upper is None else float(known.upper) - low)


def _evaluated(formula: Any, values: dict[str, Any], sizes: dict[str, int]) -> np.ndarray:
    for index in sorted(formula.free_indices, key=lambda index: index.name):
        formula = rs.stack(formula, index)
    named = {s.name: np.reshape(values[rs.latex(s)], _shape(s, sizes)) for s in formula.symbols}
    return np.asarray(
        rs.evaluate(formula, **named, **{n.name: sizes[n.name] for n in sizes_in(formula)}), float
    )


def outcome(subject: Any) -> tuple[str, str]:
    """How the subject reads back, and the reason if it is refused."""
    formulas = _formulas(subject)
    symbols = list(dict.fromkeys(s for formula in formulas for s in formula.symbols))
    if any(
        symbol.role != "data" and symbol.role != "variable"
        for f in formulas
        for symbol in f.walk()
        if isinstance(symbol, Symbol)
    ):
        return BEYOND, ""
    try:
        read = rs.from_latex(rs.latex(subject), where="; ".join(map(_declaration, symbols)))
    except rs.Error as error:
        return REFUSED, str(error)
    # 𝐈, 𝟏 and a size that is used as a number do not show which size they are of.
    if set(sizes_in(*formulas)) - set(sizes_in(*symbols)):
        return UNJUDGED, ""
    sizes = {size: 3 + k for k, size in enumerate(sizes_in(*formulas))}
    rng, lengths = np.random.default_rng(0), {size.name: k for size, k in sizes.items()}
    try:
        values = {rs.latex(symbol): _value(symbol, lengths, rng) for symbol in symbols}
        values |= lengths
        expected = [_evaluated(formula, values, lengths) for formula in formulas]
    except (rs.Error, KeyError):
        return UNJUDGED, ""
    try:
        found = [_evaluated(formula, values, lengths) for formula in _formulas(read)]
    except (rs.Error, KeyError, AttributeError, ValueError) as error:
        return DIFFERENT, repr(error)
    is_same = len(found) == len(expected) and all(
        a.size == b.size and np.allclose(a.ravel(), b.ravel())
        for a, b in zip(found, expected, strict=True)
    )
    if isinstance(subject, rs.Problem) and is_same:
        ours, theirs = (
            (p.sense, set(map(rs.latex, p.variables)), [c.cone for c in p.constraints])
            for p in (subject.program, read.program)
        )
        is_same = ours == theirs
    return (SAME, "") if is_same else (DIFFERENT, str(read))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    counts, reasons = Counter[tuple[str, str]](), Counter[str]()
    for subject in subjects(arguments.seed, arguments.claims):
        result, reason = outcome(subject)
        counts["problems" if isinstance(subject, rs.Problem) else "expressions", result] += 1
        if result == DIFFERENT:
            print(f"{rs.latex(subject)}\n  was read as {reason}")
        elif result == REFUSED:
            reasons[re.sub("`.*`", "…", reason.partition(": ")[2] or reason)[:70]] += 1
    for (kind, result), count in sorted(counts.items()):
        print(f"{count:6} {kind}: {result}")
    for reason, count in reasons.most_common(15):
        print(f"{count:6} refused: {reason}")


if __name__ == "__main__":
    main()
