"""Claim number k of a seed: a law with random terms in it, and more often than not a slip."""

import random
from fractions import Fraction
from typing import NamedTuple

from benchmarks.claim_fuzzer import laws, matrix_laws, problem_laws
from benchmarks.claim_fuzzer.grammar import DERIVATIVES, INNERMOST, alternatives, expanded
from benchmarks.claim_fuzzer.slips import with_random_slip, with_written_slip, without_slips
from benchmarks.claim_fuzzer.symbols import SYMBOLS, TABLES, VARIABLES
from benchmarks.claim_fuzzer.trees import Case, Tree, fill, name, number, parse


class Family(NamedTuple):
    """`share` is a relative weight. A family without `laws` is composed by a function."""

    share: float
    laws: str = ""


FAMILIES = {
    "rewrite": Family(18, laws.REWRITES),
    "inequality": Family(16, laws.INEQUALITIES),
    "logic": Family(6, laws.LOGIC),
    "guard": Family(10, laws.GUARDS),
    "gradient": Family(6),
    "slope": Family(3, laws.SLOPES),
    "worst_case": Family(10, laws.WORST_CASES),
    "substitution": Family(6, laws.SUBSTITUTIONS),
    "random": Family(4, laws.RANDOM),
    "together": Family(2),
    "equivalence": Family(3.5, problem_laws.EQUIVALENCES),
    "convexity": Family(2.5, problem_laws.CONVEXITY),
    "value": Family(2.5, problem_laws.VALUES),
    "edge": Family(4, problem_laws.EDGES),
    "robust": Family(1.5, problem_laws.ROBUST),
    "optimum": Family(4, problem_laws.OPTIMA),
    "transfer": Family(1, problem_laws.TRANSFERS),
    "matrix": Family(10, matrix_laws.MATRICES),
    "range": Family(8, matrix_laws.RANGES),
    "cone": Family(4, matrix_laws.CONES),
    "dual": Family(2, matrix_laws.DUALS),
}
_SLIPPED = 0.62
_CONSTANTS = [Fraction(text) for text in ("0", "1", "1", "2", "-1", "3", "1/2", "-3/2")]


def laws_of(family: str) -> list[Tree]:
    """The family's laws, with their nonterminals and slips."""
    return [
        parse(line) for line in FAMILIES[family].laws.replace("\n    ", " ").split("\n") if line
    ]


def _stream(seed: int, count: int) -> tuple[str, random.Random]:
    # A string seeds by its digest, which is the same in every process.
    rng = random.Random(f"{seed}/{count}")
    (family,) = rng.choices(list(FAMILIES), [family.share for family in FAMILIES.values()])
    return family, rng


def family_of(seed: int, count: int) -> str:
    return _stream(seed, count)[0]


def generate(seed: int, count: int) -> Case:
    """The claim of this number, which depends on nothing else."""
    family, rng = _stream(seed, count)
    law = _law(family, rng)
    is_law = family != "random" and rng.random() > _SLIPPED
    is_written = "slip" in law.ops and (
        rng.random() < 0.7 or law.op not in ("holds", "identity", "together")
    )
    claim = with_written_slip(law, rng) if is_written and not is_law else without_slips(law)
    claim = expanded(claim, rng.choice((0, 1, 1, 2)), rng)
    if not (is_law or is_written or family == "random"):
        claim = with_random_slip(claim, rng)
    fixed = _fixed_sizes(claim, rng)
    if rng.random() < 0.25:
        claim = _with_constants(claim, fixed, rng)
    return Case(claim, fixed, family, is_law)


def _law(family: str, rng: random.Random) -> Tree:
    if family == "gradient":
        return _chain_rule(rng)
    if family == "together":
        parts = (_law(rng.choice(("rewrite", "inequality", "guard")), rng) for _ in range(2))
        given = fill("together(given=[G2])").args if rng.random() < 0.3 else ()
        return Tree("together", (*parts, *given))
    return rng.choice(laws_of(family))


def _chain_rule(rng: random.Random) -> Tree:
    function, target, gradient = rng.choice(alternatives(INNERMOST)).args
    for _ in range(rng.choice((0, 1, 1, 2))):
        function, factor = (
            rng.choice(alternatives(DERIVATIVES)).replace({name("inner"): function}).args
        )
        gradient = fill("slip(d * rest, rest, -d * rest)", d=factor, rest=gradient)
    return Tree("identity", (Tree("grad", (function, target)), gradient))


def _fixed_sizes(claim: Tree, rng: random.Random) -> dict[str, int]:
    if claim.resizings or rng.random() > 0.2:
        return {}
    # A constant subscript past a fixed size is refused, and so is a range that is always empty.
    ends = {end for t in claim.walk() if t.op == "entry" for end in t.args[1:]}
    least = 2 if ends & {number(1), number(-2)} or "n - 1" in claim.names else 1
    if "n - 2" in claim.names or any(end.op == ":" and any(end.label) for end in ends):
        least = 3
    sizes = [size for size in ("m", "n") if size in claim.names and rng.random() < 0.8]
    return {size: max(least, rng.choice((1, 1, 2, 3))) for size in sizes}


def _with_constants(claim: Tree, fixed: dict[str, int], rng: random.Random) -> Tree:
    """Numbers in place of some data. That is an instance of the claim, so a law stays true."""
    # What is substituted for or differentiated in, or says what a function is, must stay a symbol.
    places = {"pair": 0, "grad": 1, "subgradient": 2}
    kept = {n for t in claim.walk() if t.op in places for n in t.args[places[t.op]].names}
    kept |= {*TABLES["smooth"]} if "smooth" in claim.names else set()
    changes = {}
    for label in sorted(claim.names & SYMBOLS.keys() - VARIABLES - kept):
        symbol = SYMBOLS[label]
        is_listable = not symbol.shape or (len(symbol.shape) == 1 and symbol.shape[0] in fixed)
        if symbol.maker and not symbol.classes and is_listable and rng.random() < 0.6:
            allowed = [number(entry) for entry in _CONSTANTS if symbol.allows(entry)]
            entries = rng.choices(allowed, k=fixed[symbol.shape[0]] if symbol.shape else 1)
            changes[name(label)] = Tree("list", tuple(entries)) if symbol.shape else entries[0]
    return claim.replace(changes)
