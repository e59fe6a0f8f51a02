"""The meanings that the formulas of one claim can have together, the likeliest first."""

import itertools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from rsvm_sym.documents.meaning.building import Builder
from rsvm_sym.documents.meaning.declarations import Declarer
from rsvm_sym.documents.meaning.facts import Surroundings
from rsvm_sym.documents.meaning.ranks import Kind, Ranking, customary, rankings
from rsvm_sym.documents.meaning.recipes import Call, call, carried_out, mapped
from rsvm_sym.documents.meaning.resolution import Resolver
from rsvm_sym.documents.meaning.roles import Roles
from rsvm_sym.documents.meaning.sizes import Length
from rsvm_sym.documents.meaning.statements import Resolved, resolved, trees_of
from rsvm_sym.documents.parsing.problems import Written
from rsvm_sym.documents.parsing.syntax import Syntax, UnreadError, node
from rsvm_sym.language.printing import to_text

# A meaning that costs this much more than the best is no longer plausible.
_PLAUSIBLE = 1.05
_MOST_RANKINGS, _MOST_ANSWERS = 3, 16
_OPTIONAL = "a sign under the operator, after a list of variables"


@dataclass(frozen=True)
class Request:
    """The formulas of a claim, and how to find the variables of each.

    `tails` gives, for each, the passages of the sentence that goes on after it. With `assumes`, a
    sign that convexity needs is assumed. With `narrow`, so is all that the author might take for
    granted, which is never tried if it `is_literal`. The symbols in `swapped` take the other role,
    nothing is assumed of those in `unassumed`, and `longer_sums` are as in `Resolver`.
    """

    subjects: Sequence[Written | Syntax]
    around: Surroundings
    roles: Callable[[Sequence[Resolved]], Sequence[Roles]]
    tails: Sequence[range] = ()
    assumes: bool = True
    narrow: bool = False
    is_literal: bool = False
    swapped: Collection[str] = ()
    unassumed: Collection[str] = ()
    longer_sums: Collection[int] = ()


@dataclass
class Meaning:
    """A recipe for each formula, and what had to be decided on the way.

    `doubts` are reasons not to trust a refutation. Each warning comes with the number of its
    formula. `choices` tells this meaning from the others, and `declarations` does so in LaTeX.
    """

    recipes: list[Any]
    parts: Sequence[Resolved]
    roles: Sequence[Roles]
    symbols: dict[str, Call]
    spellings: dict[str, str]
    given: list[Any] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    warnings: list[tuple[int, str]] = field(default_factory=list)
    clashes: list[tuple[Length, Length]] = field(default_factory=list)
    choices: dict[str, str] = field(default_factory=dict)
    declarations: list[str] = field(default_factory=list)
    cost: float = 0.0
    sizes: int = 0

    def data_of(self, part: int) -> set[str]:
        names = {
            self.symbols[name].args[0] for name in self.parts[part].names if name in self.symbols
        }
        return {name for name in names if self.symbols[name].function == "data"}


def shared_names(part: Resolved) -> set[str]:
    """Its symbols. With the family x_i goes the matrix X, and the other way round."""
    names = set(part.names)
    whole = {p.text for tree in part.trees for p in tree.walk() if p.op == "ref" and not p.args}
    return (
        names
        | {n.upper() for n in names - whole}
        | {n.lower() + "[]" for n in whole if n.isupper()}
    )


def names_for(part: Resolved, other: Resolved) -> set[str]:
    """Those symbols of `part` that `other` has too."""
    theirs, ours = shared_names(other), shared_names(part)
    return {
        n
        for n in part.names
        if n in theirs or (n + "[]" in theirs and n.upper() in ours and n.upper() not in part.names)
    }


def _resolved(request: Request) -> tuple[list[Resolved], Sequence[Roles], Resolver]:
    """A symbol that only one formula has, and that is no sure variable, takes its definition."""
    trees = [tree for subject in request.subjects for tree in trees_of(subject)]
    around, defined, doubts = request.around, set[str](), list[str]()
    for _ in range(4):
        resolver = Resolver(trees, around, defined, request.longer_sums)
        resolver.doubts += doubts
        parts = [resolved(subject, resolver) for subject in request.subjects]
        _with_sizes(parts, [name for part in parts for name in part.listed], around)
        roles = request.roles(parts)
        variables = {name for own in roles for name in own.variables}
        sure = variables - {name for own in roles for name in own.unsure}
        lone = [
            n
            for a, b in itertools.permutations(parts[:2], 2)
            for n in a.names
            if n not in names_for(a, b)
        ]
        facts = [
            f for name in lone if name not in sure and (f := around.latest("definition", name))
        ]
        facts = [
            f
            for f in facts
            if f.name not in defined
            and set(f.value[1].names()) - resolver.indices
            and not f.value[1].names("dots")
        ]
        # An equation between the first problem's data and some variables defines nothing.
        facts = [
            f
            for f in facts
            if f.name not in parts[0].names or variables.isdisjoint(f.value[1].names())
        ]
        if not facts:
            break
        for fact in facts:
            defined.add(fact.name)
            if (
                fact.name in parts[0].names
                or not around.is_near(fact)
                or variables & set(fact.value[1].names())
            ):
                doubts.append(f"{fact.name} was replaced by what an equation says of it")
    resolver.assumed += [f"{name} is as the text defines it" for name in sorted(defined)]
    return parts, roles, resolver


def _with_sizes(
    parts: Sequence[Resolved], variables: Collection[str], around: Surroundings
) -> None:
    """Turn each symbol that is the name of a size into that size."""
    nodes = [p for part in parts for tree in part.trees for p in tree.walk()]
    written = [p.args[1] for p in nodes if p.op == "range"]
    for name in {p.text for p in nodes if p.op == "ref"}:
        written += fact.value[1] if (fact := around.latest("shape", name)) else ()
    for name in {p.text for p in nodes if p.op == "at"}:
        written += [fact.value[1]] if (fact := around.latest("range", name)) else []
    sizes = {name for tree in written if tree.op != "sub" for name in tree.names()}
    sizes -= {p.text for p in nodes if p.op == "ref" and p.args} | set(variables)
    sizes -= {a.text for p in nodes if p.op in ("transpose", "inner", "norm") for a in p.args}
    sizes -= {name for name in sizes if around.near("shape", name)}

    def changed(tree: Syntax) -> Syntax:
        if tree.op == "ref" and tree.text in sizes:
            return node("size", text=tree.text)
        return tree._replace(args=tuple(map(changed, tree.args)))

    for part in parts if sizes else ():
        part.objective, part.rows = changed(part.objective), list(map(changed, part.rows))


def meanings(request: Request) -> list[Meaning]:
    """Those that are plausible. The first ones, of equal cost, are equally likely."""
    parts, roles, resolver = _resolved(request)
    variables = {name for own in roles for name in own.variables} ^ set(request.swapped)
    trees = [tree for part in parts for tree in part.trees]
    uses: dict[str, list[Syntax]] = {}
    for use in (p for tree in trees for p in tree.walk() if p.op == "ref"):
        uses.setdefault(use.text, []).append(use)
    options = {name: customary(name, own, request.around) for name, own in uses.items()}
    ranked = rankings(trees, options)
    ranked = [r for r in ranked[:_MOST_RANKINGS] if r.cost <= ranked[0].cost + _PLAUSIBLE]
    maker = _Maker(request, parts, roles, variables, uses, resolver)
    found, failure = list[Meaning](), None
    for ranking in ranked:
        try:
            found += maker.meanings(ranking)
        except UnreadError as error:
            if ranking is ranked[0]:
                raise
            failure = error
    if not found:
        raise failure or UnreadError("it has no meaning")
    fewest = min(len(meaning.clashes) for meaning in found)
    found = sorted(
        (m for m in found if len(m.clashes) <= fewest), key=lambda m: (round(m.cost, 3), -m.sizes)
    )
    return [m for m in found if m.cost <= found[0].cost + _PLAUSIBLE]


@dataclass
class _Maker:
    request: Request
    parts: Sequence[Resolved]
    roles: Sequence[Roles]
    variables: set[str]
    uses: Mapping[str, Sequence[Syntax]]
    resolver: Resolver

    def meanings(self, ranking: Ranking) -> Iterator[Meaning]:
        """One for each way to answer the questions that its rules raise."""
        questions: dict[str, dict[str, float]] = {}
        failures: list[UnreadError] = []
        first = self._attempt(ranking, {}, questions, failures)
        if first:
            yield first
        asked = dict(questions)
        for answers in itertools.islice(itertools.product(*asked.values()), 1, _MOST_ANSWERS):
            if other := self._attempt(
                ranking, dict(zip(asked, answers, strict=True)), {}, failures
            ):
                first = other
                yield other
        if first is None:
            raise failures[0]

    def _attempt(
        self,
        ranking: Ranking,
        answers: dict[str, str],
        questions: dict[str, Any],
        failures: list[UnreadError],
    ) -> Meaning | None:
        """An earlier section's sizes are dropped if they clash, since letters are used again."""
        found = None
        for trusts_far in (True, False):
            starts = (
                p.args[0].text
                for part in self.parts
                for t in part.trees
                for p in t.walk()
                if p.op == "range"
            )
            builder = Builder(ranking.kinds, self.request.around, answers, int("0" not in starts))
            try:
                meaning = self._meaning(builder, trusts_far)
            except UnreadError as error:
                failures.append(error)
                continue
            finally:
                questions |= builder.questions
            meaning.cost = ranking.cost + sum(
                builder.questions[q].get(a, 0) for q, a in answers.items() if q in builder.questions
            )
            found = meaning if found is None or len(meaning.clashes) < len(found.clashes) else found
            if not found.clashes:
                break
        return found

    def _links(self, kinds: Mapping[str, Kind], whole: Collection[str]) -> dict[str, str]:
        """The families x_i that are the rows or columns of a matrix X of the same claim."""
        return {
            name: name.upper()
            for name, kind in kinds.items()
            if name.islower() and name not in whole and name.upper() in whole
            if kind.rank == 2 == kinds[name.upper()].rank
        }

    def _meaning(self, builder: Builder, trusts_far: bool) -> Meaning:
        builder.whole = {name for name, own in self.uses.items() if any(not u.args for u in own)}
        builder.links = self._links(builder.kinds, builder.whole)
        for name in self.uses:
            builder.declare(name, trusts_far)
        declarer = Declarer(self.request, self.parts, self.variables, self.uses, builder)
        built = []
        for builder.part, part in enumerate(self.parts):
            rows = declarer.constraints(builder.part)
            costs = {"of the last alone": 0, "of all": 0.5 * (len(part.optional) > 1)}
            if part.optional and builder.choose(_OPTIONAL, **costs) == "of all":
                rows += part.optional
            objective = builder.build(part.objective).recipe
            built.append((objective, [(row.text, builder.build(row).recipe) for row in rows]))
        given = [builder.build(row).recipe for row in declarer.premises(self.resolver)]
        builder.fit_ranges()
        if self.resolver.has_a_prime and builder.has_an_odd_transpose:
            raise UnreadError("a prime does not fit as a transpose, and may be part of a name")
        taken = {*self.uses, *self.resolver.indices}
        symbols: dict[str, Call] = {}

        def closed(part: Any) -> Any:
            if isinstance(part, Length):
                return builder.lengths.recipe(part, taken)
            return (
                symbols[part.args[0]]
                if isinstance(part, Call) and part.function == "symbol"
                else part
            )

        symbols |= {name: mapped(recipe, closed) for name, recipe in declarer.symbols().items()}
        recipes = [
            self._recipe(part, *own, builder) for part, own in zip(self.parts, built, strict=True)
        ]
        spellings = {name: own[0].written for name, own in self.uses.items()}
        meaning = Meaning(
            [mapped(r, closed) for r in recipes], self.parts, self.roles, symbols, spellings
        )
        meaning.given = [mapped(recipe, closed) for recipe in given]
        meaning.choices = {q: builder.choose(q, **costs) for q, costs in builder.questions.items()}
        meaning.clashes, meaning.sizes = builder.clashes, builder.lengths.count
        meaning.declarations = [f"{spellings[name]} {_space(symbols[name])}" for name in self.uses]
        guessed = [
            spellings[n]
            for own in self.roles
            for n in own.guessed
            if n in self.variables and n in spellings
        ]
        assumed = [f"{name} is a variable" for name in guessed]
        assumed += [
            f"{q}: {a}"
            for q, a in meaning.choices.items()
            if len(set(builder.questions[q].values())) == 1
        ]
        meaning.assumed = _distinct(*assumed, *self.resolver.assumed, *builder.assumed)
        meaning.doubts = _distinct(*self.resolver.doubts, *builder.doubts, *self._doubts(builder))
        for number, message, operands in builder.warnings:
            meaning.warnings.append(
                (number, message.format(*(_shown(mapped(a, closed)) for a in operands)))
            )
        for number, part in enumerate(self.parts):
            used = {*part.names, *(builder.links.get(name) for name in part.names)}
            unused = (
                text
                for name, text in part.listed.items()
                if name not in used and name not in builder.links
            )
            meaning.warnings += [
                (number, f"the variable {text} is listed and never used") for text in unused
            ]
        return meaning

    def _recipe(
        self, part: Resolved, objective: Any, rows: list[tuple[str, Any]], builder: Builder
    ) -> Any:
        if not part.sense:
            return call("list", *(row for _, row in rows)) if rows else objective
        constraints: dict[str, Any] = {}
        taken = {*self.uses, *builder.lengths.named}
        spare = (name for k in itertools.count(1) if (name := f"mu_{k}") not in taken)
        for name, row in rows:
            if row.function in ("<", ">"):
                builder.assumed.append("a strict inequality may hold with equality")
                row = row._replace(function=row.function + "=")
            constraints[name if name and name not in (*taken, *constraints) else next(spare)] = row
        return call(part.sense, objective, **constraints)

    def _doubts(self, builder: Builder) -> Iterator[str]:
        for name, own in self.uses.items():
            letter, _, suffix = name.partition("_")
            if letter in self.uses and len(suffix) == 1 and suffix not in "0o":
                yield f"{own[0].written} was read as no part of {letter}"
            fonts = {
                (
                    len(use.args),
                    "\\" + "b" in use.written.replace("\\beta", "") or "bf" in use.written,
                )
                for use in own
            }
            if len(fonts) > len({count for count, _ in fonts}):
                yield f"{name} is written in two fonts, and was read as one symbol"
            if (
                name in ("n", "m", "N")
                and not builder.kinds[name].rank
                and builder.lengths.has_unnamed
            ):
                yield f"{name} may be the number of entries of something"


def _distinct(*texts: str) -> list[str]:
    return list(dict.fromkeys(texts))


def _shown(recipe: Any) -> str:
    with suppress(UnreadError):
        return to_text(carried_out(call("+", recipe, 0))).removeprefix("−")
    return "a term"


def _space(symbol: Call) -> str:
    """Its shape in LaTeX, for a comment."""

    def size(part: Any) -> str:
        if not isinstance(part, Call):
            return str(part)
        return part.args[0] if part.function == "dims" else f"{size(part.args[0])}{part.args[1]:+}"

    sizes = r" \times ".join(map(size, symbol.args[1:]))
    return r"\in \mathbb{R}" + f"^{{{sizes}}}" * bool(sizes)
