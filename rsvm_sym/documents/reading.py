"""All that is read of a document: its problems, its claims, warnings, and what was not read."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path

from rsvm_sym.api.problem import Problem
from rsvm_sym.documents.finding.assertions import (
    Assertion,
    NoClaimError,
    doubt,
    each_side,
)
from rsvm_sym.documents.finding.comparisons import comparison
from rsvm_sym.documents.finding.doubts import doubt_surroundings
from rsvm_sym.documents.finding.formulas import gradient, holding, minimiser
from rsvm_sym.documents.finding.lagrangians import lagrangian
from rsvm_sym.documents.finding.pairs import pairing_of
from rsvm_sym.documents.loading.files import load_document
from rsvm_sym.documents.loading.passages import Passage
from rsvm_sym.documents.meaning.interpretation import Meaning, Request, meanings
from rsvm_sym.documents.meaning.recipes import Call, carried_out
from rsvm_sym.documents.meaning.roles import roles_in
from rsvm_sym.documents.meaning.sizes import ClashError
from rsvm_sym.documents.outline import Outline, Posed, outline_of
from rsvm_sym.documents.parsing.syntax import UnreadError
from rsvm_sym.errors import Error
from rsvm_sym.garbage import seldom_collecting
from rsvm_sym.runner.results import Remark

_MOST_DISPLAYS_BETWEEN = 3
_CLAIM = "its claim"


@dataclass
class ReadProblem:
    passage: Passage
    recipe: Call
    meaning: Meaning
    problem: Problem


@dataclass
class Document:
    """Problems and claims are keyed by their ids, in the order of the document."""

    passages: list[Passage]
    problems: dict[str, ReadProblem] = field(default_factory=dict)
    assertions: dict[str, Assertion] = field(default_factory=dict)
    warnings: list[Remark] = field(default_factory=list)
    unread: list[Remark] = field(default_factory=list)


@seldom_collecting()
def read_document(path: Path, shown: str) -> Document:
    """Read a file, which reports call `shown`. Nothing is checked yet."""
    loaded = load_document(path, shown)
    reader = _Reader(outline_of(loaded.passages))
    reader.document.warnings += loaded.warnings
    return reader.read()


def _identifier(passage: Passage, taken: Collection[str]) -> str:
    name = passage.labels[0] if passage.labels else f"{passage.path}:{passage.line}"
    candidates = (f"{name}#{k}" if k > 1 else name for k in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)


class _Reader:
    def __init__(self, outline: Outline) -> None:
        self.outline, self.document = outline, Document(outline.passages, unread=outline.unread)
        self.read_sites: set[Posed] = set()
        self.found: list[Assertion] = []
        self.in_pairs: dict[Posed, tuple[Meaning, int]] = {}

    def read(self) -> Document:
        outline, document = self.outline, self.document
        for number, site in enumerate(outline.sites):
            with self.reporting(site.at, _CLAIM, self.is_ordered(site.at)):
                self.pair(number)
            self.attempt(site.at, "its solution", partial(minimiser, outline, site, site.at))
        for site in outline.sites:
            with self.reporting(site.at, "this problem", "over" in outline.orders.get(site.at, ())):
                self.single(site)
        self.equations()
        for at, orders in outline.orders.items():
            if "skip" in orders:
                continue
            if "holds" in orders:
                with self.reporting(at, "this claim", is_required=True):
                    self.add(holding(outline, at))
            elif orders and not any(site.at == at for site in outline.sites):
                with self.reporting(at, "this display", is_required=True):
                    raise UnreadError("a comment takes it for a problem, and it has no min or max")
        for assertion in sorted(self.found, key=lambda found: found.places[-1]):
            passage = outline.passages[assertion.places[-1]]
            document.assertions[_identifier(passage, document.assertions)] = assertion
        document.warnings = sorted(set(document.warnings), key=astuple)
        # One reason is enough for each display: the required one, or else the problem's own.
        ranked = sorted(
            document.unread, key=lambda r: (r.is_required, not r.message.startswith(_CLAIM))
        )
        document.unread = sorted({(r.path, r.line): r for r in ranked}.values(), key=astuple)
        return document

    def is_ordered(self, at: int) -> bool:
        return bool(self.outline.orders.get(at, {}).keys() & {"dual of", "equivalent to"})

    def remark(self, at: int, message: str, is_required: bool = False) -> Remark:
        passage = self.outline.passages[at]
        return Remark(passage.path, passage.line, message, is_required)

    @contextmanager
    def reporting(self, at: int, subject: str, is_required: bool = False) -> Iterator[None]:
        """Turn a failure to read into a line of the report."""
        try:
            yield
        except (Error, RecursionError) as error:
            reason = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
            if isinstance(error, ClashError):
                self.document.warnings.append(self.remark(at, reason))
            if is_required or not isinstance(error, NoClaimError):
                self.document.unread.append(
                    self.remark(at, f"{subject} is not read: {reason}", is_required)
                )

    def attempt(
        self, at: int, subject: str, find: Callable[[], Assertion | None], side: str = ""
    ) -> None:
        with self.reporting(at, subject):
            if "holds" not in self.outline.orders.get(at, ()) and (assertion := find()):
                self.add(replace(assertion, says=assertion.says + side))

    def add(self, assertion: Assertion) -> None:
        doubt_surroundings(assertion, self.outline)
        self.found.append(assertion)
        warnings = assertion.readings[0].meaning.warnings
        self.document.warnings += (self.remark(assertion.places[k], text) for k, text in warnings)

    def pair(self, number: int) -> None:
        site = self.outline.sites[number]
        if site.failure and self.is_ordered(site.at):
            raise site.failure
        if (pairing := pairing_of(self.outline, number)) is None:
            return
        try:
            assertion = comparison(self.outline, pairing)
        except UnreadError as error:
            if pairing.is_sure and isinstance(error, NoClaimError) and pairing.kind == "dual":
                # It is a step on the way to the dual.
                site.primal = pairing.first
            if pairing.is_sure:
                raise
            return
        reading, first = assertion.readings[0], pairing.first
        is_plain = pairing.is_sure and not pairing.doubt
        if reading.obstacle:
            self.found += [assertion] * is_plain
            return
        if reading.meaning.clashes and not is_plain:
            return
        if pairing.kind == "dual" and first.primal and not pairing.is_commented:
            for earlier in (
                a for a in self.found if a.places[-1] == first.at and not a.is_commented
            ):
                doubt(earlier, "a later problem takes this one for its primal")
        if pairing.is_sure:
            site.primal = first if pairing.kind == "dual" else first.primal
        self.add(assertion)
        for part, member in enumerate((first, site)):
            self.in_pairs.setdefault(member, (reading.meaning, part))

    def single(self, site: Posed) -> None:
        if site.problem is None:
            raise site.failure or UnreadError("it is empty")
        if site in self.in_pairs:
            meaning, part = self.in_pairs[site]
        else:
            around = self.outline.around(site.start, site.tail)
            request = Request(
                [site.problem], around, lambda p: [roles_in(p[0], around)], [site.tail]
            )
            meaning, part = meanings(request)[0], 0
            self.document.warnings += (self.remark(site.at, text) for _, text in meaning.warnings)
        passage, recipe = self.outline.passages[site.at], meaning.recipes[part]
        read = ReadProblem(passage, recipe, meaning, carried_out(recipe))
        self.read_sites.add(site)
        self.document.problems[_identifier(passage, self.document.problems)] = read

    def equations(self) -> None:
        outline, sites, site, since = (
            self.outline,
            list(reversed(self.outline.sites)),
            None,
            set[int](),
        )
        for at, chain in outline.equations:
            while sites and sites[-1].at < at:
                site, since = sites.pop(), set()
            since.add(at)
            finders = {"this gradient": partial(gradient, outline, at, chain)}
            if (
                site
                and site in self.read_sites
                and len(since) <= _MOST_DISPLAYS_BETWEEN
                and "§" not in outline.words(site.at, at)
            ):
                finders["this Lagrangian"] = partial(lagrangian, outline, site, at, chain)
                finders["this solution"] = partial(minimiser, outline, site, at, chain)
            for (subject, find), (side, words) in product(finders.items(), each_side(chain.args)):
                self.attempt(at, subject, partial(find, side), words)
