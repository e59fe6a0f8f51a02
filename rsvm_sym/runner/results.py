"""What a run finds, as plain data that passes between processes and into reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rsvm_sym.errors import DataError

DEFAULT_EXAMPLES = 200
DEFAULT_TIMEOUT = 600.0
# A document is checked as it is written, and its claims may need several readings each.
EXAMPLES_FOR_DOCUMENTS = 30
TIMEOUT_FOR_DOCUMENTS = 120.0
LONGEST_TIMEOUT = 1e6


@dataclass(frozen=True)
class Settings:
    """How each claim is graded. `timeout` is in seconds, for one claim.

    `proofs` is a folder of proof files from earlier runs. With `latex`, each proof is typeset.
    Unless it `argues`, only a proof that was not expected is put into words.
    """

    seed: int = 0
    examples: int = DEFAULT_EXAMPLES
    timeout: float = DEFAULT_TIMEOUT
    reference: bool = False
    proofs: Path | None = None
    latex: bool = False
    argues: bool = True

    def __post_init__(self) -> None:
        if self.examples < 1:
            raise DataError(f"the number of examples is {self.examples}. Use at least 1.")
        if not 0 < self.timeout <= LONGEST_TIMEOUT:
            raise DataError(
                f"the timeout is {self.timeout:g}. Use a number of seconds above 0, and at most "
                f"{LONGEST_TIMEOUT:,.0f}."
            )


@dataclass(frozen=True)
class ClaimSource:
    """A claim file: where it is, and what reports call it."""

    path: Path
    shown: str


@dataclass(frozen=True)
class Typeset:
    """Formulas as text, and as HTML with MathML."""

    text: str = ""
    html: str = ""


@dataclass(frozen=True)
class ClaimResult:
    """A claim and its verdict, which is `unknown` until it has been graded.

    `error` says that grading raised an error, whose message is the `reason`. `data` is the verdict
    as JSON, `evidence` is the same in labelled lines, and `details` is the verdict as printed.
    `proof` is the text of its proof file, `argument` is that proof for people, and `latex` is the
    same as a lemma, if the settings ask for it. A claim of a document has a `line` in a `file`,
    which may be an included one, a `key` that is its id within the document, what was `assumed` in
    reading it, and perhaps a `comment` that would settle it.
    """

    id: str
    source: ClaimSource
    expected: str
    says: str | None = None
    place: str | None = None
    status: str = "unknown"
    reason: str = ""
    ok: bool = False
    error: bool = False
    bad_input: bool = False
    statement: Typeset = Typeset()
    conditions: Typeset = Typeset()
    steps: str = ""
    argument: Typeset = Typeset()
    latex: str = ""
    details: str = ""
    evidence: Mapping[str, list[str]] = field(default_factory=dict)
    lemmas: Mapping[str, str] = field(default_factory=dict)
    obligations: tuple[tuple[str, str], ...] = ()
    data: Mapping[str, Any] = field(default_factory=dict)
    oracles: Mapping[str, str] = field(default_factory=dict)
    proof: str = field(default="", repr=False)
    line: int | None = None
    file: str = ""
    key: str = ""
    assumed: tuple[str, ...] = ()
    comment: str = ""

    @property
    def foundations(self) -> dict[str, str]:
        """The axioms and oracles that its proof rests on."""
        return {**self.lemmas, **{f"oracle {name}": text for name, text in self.oracles.items()}}

    @property
    def verdict_text(self) -> str:
        return self.details or f"{self.status}: {self.reason}"


@dataclass(frozen=True)
class Fault:
    """Why a path gave no claims, or not all of them."""

    path: str
    message: str


@dataclass(frozen=True)
class Remark:
    """A warning about a line of a document, or why it was not read though perhaps `required`."""

    path: str
    line: int
    message: str
    is_required: bool = False


@dataclass(frozen=True)
class Listing:
    """The claims of a file, not yet graded."""

    claims: Sequence[ClaimResult]
    warnings: Sequence[Remark] = ()
    unread: Sequence[Remark] = ()


@dataclass(frozen=True)
class Run:
    """Everything that a report shows. Findings are in the order of their files."""

    settings: Settings
    findings: tuple[ClaimResult, ...]
    faults: tuple[Fault, ...] = ()
    warnings: tuple[Remark, ...] = ()
    unread: tuple[Remark, ...] = ()

    @property
    def ok(self) -> bool:
        """Whether each claim met its expectation, and all that a comment asks for was read."""
        return all(f.ok for f in self.findings) and not any(r.is_required for r in self.unread)
