"""Evaluation with error bounds, where a condition is true, false or too close to call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from rsvm_sym.language.conditions import Condition
from rsvm_sym.language.expression import Size
from rsvm_sym.language.node import Node
from rsvm_sym.language.program import UniqueOptimum
from rsvm_sym.language.sizes import Dim
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.arithmetic import MAYBE, NO, YES
from rsvm_sym.numbers.balls import FLOATS, RATIONALS, Ball, Floats
from rsvm_sym.numbers.elementary import Probed, Steps
from rsvm_sym.numbers.evaluation import Evaluator
from rsvm_sym.numbers.instance import Instance

__all__ = ["MAYBE", "NO", "YES", "Point"]


@dataclass(eq=False)
class Point(Evaluator):
    """Values for sizes and symbols, at which lowered nodes are evaluated.

    A result is a `Ball` or a truth value for each point of a batch. `Floats` explains `snaps`.
    `by_cvxpy` says how problems are solved here, and `differences` shows optima that differ.
    """

    numbers: Floats
    snaps: bool
    sizes: Mapping[Dim, int]
    balls: Mapping[Symbol, Ball]
    by_cvxpy: bool = False
    uniqueness: Mapping[UniqueOptimum, int] = field(default_factory=dict)
    differences: Mapping[str, Any] = field(default_factory=dict)
    _origin: tuple[Point, frozenset[Symbol]] | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        values: Any = self.sizes, self.balls
        super().__init__(Instance(*values), self.numbers.snapping if self.snaps else self.numbers)

    @classmethod
    def of(cls, instance: Instance, *, rigorous: bool, by_cvxpy: bool = False) -> Point:
        numbers = RATIONALS if rigorous else FLOATS
        balls = {symbol: numbers.ball(value) for symbol, value in instance.values.items()}
        return cls(numbers, not rigorous, instance.sizes, balls, by_cvxpy)

    @property
    def rigorous(self) -> bool:
        return self.numbers is RATIONALS

    def updated(self, balls: Mapping[Any, Ball], **changes: Any) -> Point:
        """The point with other values for some symbols. What does not depend on them is shared."""
        moved = replace(self, balls={**self.balls, **balls}, **changes)
        moved._origin = self, frozenset(balls)
        return moved

    def snapping(self, snaps: bool = True) -> Point:
        return self if snaps == self.snaps else replace(self, snaps=snaps)

    def in_floats(self) -> Point:
        if not self.rigorous:
            return self
        balls = {
            symbol: FLOATS.ball(ball.floats(), ball.errors()) for symbol, ball in self.balls.items()
        }
        return replace(self, numbers=FLOATS, snaps=True, balls=balls)

    def shape(self, sizes: Sequence[Size]) -> tuple[int, ...]:
        return self.instance.shape(sizes)

    def decides(self, *conditions: Condition) -> int:
        """Whether all hold, for all their free indices. Nothing after a NO is evaluated."""
        answer = YES
        for condition in conditions:
            answer = min(answer, int(self[condition].min(initial=YES)))
            if answer == NO:
                break
        return answer

    __getitem__ = Evaluator.value

    def compute(self, node: Node) -> Any:
        # A truth value is not shared, since it also depends on `snaps` and `uniqueness`.
        origin = self._origin
        if origin and origin[1].isdisjoint(node.symbols) and not isinstance(node, Condition):
            return origin[0].value(node)
        return Evaluator.compute(self, node)

    def _probed(self, node: Probed) -> Any:
        probes, sufficient = self._operands(node)
        is_shown = self.snaps | (sufficient == YES)
        return np.where(probes == NO, NO, np.where(is_shown, YES, MAYBE))

    rules: ClassVar = Evaluator.rules | {
        Probed: _probed,
        Steps: lambda point, node: point.numbers.ball(node.values(point.shape(node.shape))),
        UniqueOptimum: lambda point, node: np.array([point.uniqueness[node]]),
    }
