"""Verdicts, and the evidence that they carry."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NoReturn

from rsvm_sym.claims.argument import Argument
from rsvm_sym.errors import ModelError
from rsvm_sym.language.conditions import Condition
from rsvm_sym.language.node import Node
from rsvm_sym.language.printing.marks import Marks
from rsvm_sym.language.program import Optimal

Status = Literal["proved", "certified", "tested", "refuted", "unknown"]

_STRENGTH = {"tested": 1, "certified": 2, "proved": 3}


@dataclass(frozen=True)
class Obligation:
    """A scalar fact that an SMT solver decided: the SMT-LIB `script` is unsatisfiable."""

    title: str
    script: str


@dataclass(frozen=True)
class Step:
    """One line of a proof: `statement` holds by `reason`, from the lines numbered in `uses`."""

    statement: Condition | str
    reason: str
    uses: tuple[int, ...] = ()


@dataclass(frozen=True)
class Proof:
    """What the kernel checked. Steps are numbered from 1.

    `lemmas` maps the name of each axiom that it used to its statement, and `oracles` does the same
    for what it took on trust. `document` is the text of its proof file, and `argument` is what
    `print` shows.
    """

    steps: tuple[Step, ...]
    lemmas: Mapping[str, str]
    conditions: tuple[Condition, ...]
    obligations: tuple[Obligation, ...]
    oracles: Mapping[str, str] = field(default_factory=dict)
    document: str = field(default="", compare=False, repr=False)
    argument: Argument | None = field(default=None, compare=False, repr=False)

    @property
    def axioms(self) -> Mapping[str, str]:
        return self.lemmas


@dataclass(frozen=True)
class Sampling:
    """What a numerical run saw. `covered` counts the kinds among the instances that `held`.

    `vacuous` counts those at which the claim is an implication whose premise fails, and
    `at_zero` those that held with an optimum of 0. Neither is among those that `held`.
    """

    held: int = 0
    outside_given: int = 0
    inconclusive: Mapping[str, int] = field(default_factory=dict)
    covered: Mapping[str, int] = field(default_factory=dict)
    certified_gap: float | None = None
    vacuous: int = 0
    at_zero: int = 0


@dataclass(frozen=True)
class Repair:
    """A small change after which a refuted claim holds: in `place`, `new` stands for `old`.

    `kind` names the slip in words. `old` is None for something added, and `new` for something
    dropped. `status` is the grade of the changed claim.
    """

    kind: str
    old: Node | None
    new: Node | None
    place: str
    status: Literal["proved", "tested"]


@dataclass(frozen=True)
class Refutation:
    """Why the witness breaks the claim.

    `values` maps labels, such as "left side", to numbers or nested lists. `broken` names the
    conditions that fail, and `replay` is Python code that shows the failure again. `correction`
    says how to make the claim true, and `repair` is the same change as formulas.
    """

    values: Mapping[str, Any]
    exact: bool = False
    broken: tuple[str, ...] = ()
    replay: str = ""
    correction: str | None = None
    repair: Repair | None = None


@dataclass(frozen=True, repr=False)
class Verdict:
    """The grade of a claim.

    `witness` maps names to numbers or nested lists, `Fraction`s where exact. `conditions` are the
    side conditions under which the claim is read. `stuck` is where the proof search gave up.
    `marks` and `optima` serve only to print it: the marks of the claim's statement, and what each
    starred key of the witness stands for.
    """

    status: Status
    reason: str
    witness: Mapping[str, Any] | None = None
    conditions: tuple[Condition, ...] = ()
    proof: Proof | None = None
    stuck: str | None = None
    sampling: Sampling | None = None
    refutation: Refutation | None = None
    notes: tuple[str, ...] = ()
    marks: Marks | None = field(default=None, compare=False)
    optima: Mapping[str, Optimal] = field(default_factory=dict, compare=False)

    def meets(self, expectation: str) -> bool:
        """Whether this is the expected grade, or a better one."""
        if expectation == "refuted":
            return self.status == "refuted"
        return _STRENGTH.get(self.status, 0) >= _STRENGTH[expectation]

    def __bool__(self) -> NoReturn:
        # Otherwise `assert rs.check(claim)` would pass for a refuted claim.
        raise ModelError(
            "a verdict is not true or false. Test its .status, or call .meets('tested')."
        )
