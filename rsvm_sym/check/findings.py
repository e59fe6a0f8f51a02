"""What one instance says about a claim."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rsvm_sym.check.point import MAYBE, NO, Point
from rsvm_sym.language.conditions import Condition


@dataclass(frozen=True)
class Held:
    """The claim is true of the instance, which is of these `kinds`."""

    kinds: tuple[str, ...] = ()


@dataclass(frozen=True)
class Violated:
    """The claim fails at `point`. Only a rigorous point makes this a refutation.

    `exact` is whether no solver's accuracy is relied on, beyond what the point's balls show.
    `is_tentative` marks a failure at a far optimum, where floats err now and then.
    """

    reason: str
    point: Point
    values: Mapping[str, Any] = field(default_factory=dict)
    broken: tuple[str, ...] = ()
    exact: bool = True
    is_tentative: bool = False


class Outside(Exception):
    """The claim does not speak of the instance."""


class Inconclusive(Exception):
    """The instance decides nothing, for the reason given."""


Finding = Held | Violated | Outside | Inconclusive

TOO_CLOSE = "too close to call"


def assume(point: Point, *conditions: Condition) -> None:
    """Go on only where the conditions hold."""
    answer = point.decides(*conditions)
    if answer == NO:
        raise Outside
    if answer == MAYBE:
        raise Inconclusive("a premise is too close to call")
