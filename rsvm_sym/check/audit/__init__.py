"""Holding each derived formula in a claim against its definition, on the instance being judged."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from rsvm_sym.check.audit.gradients import GradientAudit
from rsvm_sym.check.audit.worst_cases import WorstCaseAudit, worst_case_audits
from rsvm_sym.check.instances.random_instances import drawn_values
from rsvm_sym.claims.claim import Claim
from rsvm_sym.claims.statement import formulas_of
from rsvm_sym.language.node import distinct
from rsvm_sym.language.program import Program
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.point import Point

_USUAL_SIZE = 2


class Audit:
    """The gradients and worst cases of one claim and of the problems that it mentions."""

    def __init__(self, claim: Claim, programs: Sequence[Program]) -> None:
        nodes = distinct((*formulas_of(claim), *(part for p in programs for part in p.parts)))
        gradients = distinct(g._replace(heirs=()) for node in nodes for g in node.gradients)
        self._audits: list[GradientAudit | WorstCaseAudit] = [
            *map(GradientAudit, gradients),
            *(audit for node in nodes for audit in worst_case_audits(node)),
        ]

    def at(self, point: Point) -> None:
        """Raise `WrongDerivation` on a disagreement. Symbols that the point lacks are drawn."""
        for audit in self._audits:
            sizes = {size: point.sizes.get(size, _USUAL_SIZE) for size in audit.sizes}
            known = {s: point[s].floats() for s in audit.symbols if s in point.balls}
            # Seeded by the instance, so that a replay sees what the run saw.
            random = Random(repr([*sizes.values(), *(array.sum() for array in known.values())]))
            missing = [s for s in audit.symbols if s not in known]
            audit.at(Instance(sizes, known | drawn_values(missing, sizes, random)), random)
