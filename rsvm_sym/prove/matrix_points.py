"""The laws of a claim's functions of matrices at its own matrices, and points to compare with."""

import itertools
from collections.abc import Iterator
from contextlib import suppress

from rsvm_sym.kernel.theorems import Theorem
from rsvm_sym.language.conditions import Relation, relation
from rsvm_sym.language.expression import Expression
from rsvm_sym.language.indexing import outer
from rsvm_sym.language.node import distinct
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.language.symmetry import are_symmetric, definiteness
from rsvm_sym.prove.claim_proof import ClaimProof
from rsvm_sym.prove.statement.claims import optimum_of
from rsvm_sym.prove.statement.laws import law_formula, laws_of, with_laws
from rsvm_sym.prove.tactics.logic import Stuck, assume, specialise
from rsvm_sym.prove.tactics.smt import QUICK_EFFORT

MAX_INSTANCES, MAX_POINTS = 6, 6


def cite_laws(proof: ClaimProof) -> list[Symbol]:
    """Each law at the operands of its function, and at other matrices. Gives the witnesses."""
    nodes = [proof.goal, *proof.claim.given]
    nodes += [part.subs(optimum_of(p)) for p in proof.programs for part in p.parts]
    applied = [a for a in with_laws(nodes) if not a.free_indices]
    wanted = distinct((law, a.operand) for a in applied for law in laws_of(a))
    for each in (a for a in applied if definiteness(a.operand) == 2 and not proof.programs):
        with suppress(Stuck):
            proof.show(relation("≻", each.operand, 0), "a step of the script")
    witnesses: list[Symbol] = []
    for law, operand in sorted(wanted, key=lambda pair: not pair[0].witnesses):
        others = distinct(
            (*(a.operand for a in applied), *witnesses, *(s for n in nodes for s in n.symbols))
        )
        options = [[operand], *([e for e in others if _fits(e, v)] for v in law.variables[1:])]
        for values in itertools.islice(
            itertools.product(*options[: len(law.variables)]), MAX_INSTANCES
        ):
            new = [proof.new_symbol(w.name, w.shape) for w in law.witnesses]
            there = specialise(
                assume(law_formula(proof.names, law)), [*map(proof.names.term, values)]
            )
            _, theorem = proof.obtain(there, proof.names.variables(new))
            point = dict(zip((*law.variables, *law.witnesses), (*values, *new), strict=True))
            with suppress(Stuck):
                proof.record(law.statement.subs(point), f"cited: {law.words}", theorem)
                witnesses += new
                if theorem.conclusion.op in ("or", "implies") and not proof.programs:
                    _without_its_premise(proof, theorem)
    return witnesses


def _without_its_premise(proof: ClaimProof, law: Theorem) -> None:
    conclusion = law.conclusion.args[-1]
    proof.add(proof.by_smt(conclusion, [law, *proof.facts], QUICK_EFFORT))


def _fits(value: Expression, variable: Symbol) -> bool:
    is_alike = value.shape == variable.shape and not value.may_be_infinite
    return is_alike and (not variable.declaration.symmetric or are_symmetric(value))


def compare_with_points(proof: ClaimProof, witnesses: list[Symbol]) -> None:
    """Try each optimum against a side of the goal, an array in play, or a vector's outer square."""
    for program in proof.programs:
        for variable in program.variables:
            values = (
                v for v in _values(proof, witnesses) if v not in program.data and _fits(v, variable)
            )
            for value in itertools.islice(values, MAX_POINTS):
                with suppress(Stuck):
                    proof.compare(program, {variable: value})


def _values(proof: ClaimProof, witnesses: list[Symbol]) -> Iterator[Expression]:
    sides = proof.goal.args if isinstance(proof.goal, Relation) else ()
    symbols = (s for node in (proof.goal, *proof.claim.given) for s in node.symbols if s.shape)
    for value in distinct((*witnesses, *sides, *symbols)):
        if not value.free_indices and all(s.role != "optimal" for s in value.symbols):
            yield value
            yield from [outer(value, value)] if len(value.shape) == 1 else ()
