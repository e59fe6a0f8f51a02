"""The declaration of each symbol: what the text says of it, and what has to be assumed."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from rsvm_sym.documents.meaning.building import Builder
from rsvm_sym.documents.meaning.facts import MIRRORED, TextFact, sign_option
from rsvm_sym.documents.meaning.recipes import Call, call
from rsvm_sym.documents.meaning.resolution import Resolver
from rsvm_sym.documents.meaning.statements import Resolved
from rsvm_sym.documents.meaning.words import DENIAL
from rsvm_sym.documents.parsing.syntax import Syntax, UnreadError, node, number, stem

if TYPE_CHECKING:
    from rsvm_sym.documents.meaning.interpretation import Request

_SIGNS = {"above": ">", "at_least": ">=", "below": "<", "at_most": "<=", "psd": ">>", "pd": "≻"}
COMPARED_SIZES = "the text compares two sizes, which was not used"
_OF_MATRICES = ("symmetric", "psd", "pd")


class Declarer:
    def __init__(
        self,
        request: Request,
        parts: Sequence[Resolved],
        variables: Collection[str],
        uses: Mapping[str, Sequence[Syntax]],
        builder: Builder,
    ) -> None:
        self.request, self.parts, self.uses, self.builder = request, parts, uses, builder
        self.variables = {*variables, *(builder.links.get(name, name) for name in variables)}
        self.variables |= {name for name, whole in builder.links.items() if whole in variables}
        self.around = request.around
        self._in_displays: dict[str, list[tuple[str, Any]]] = {}

    def constraints(self, number_of_part: int) -> list[Syntax]:
        """Its rows on variables, with the signs that the rest of its sentence gives them.

        A row on data alone declares a sign.
        """
        part, rows = self.parts[number_of_part], []
        if not part.sense:
            return list(part.rows)
        for row in part.rows:
            if self.variables & set(row.names("ref")):
                rows.append(row)
                continue
            (left, right), sign = row.args[0].args, row.args[0].text
            if left.op != "ref":
                left, right, sign = right, left, MIRRORED.get(sign, sign)
            if left.op != "ref" or not (option := sign_option(sign, right)):
                raise UnreadError("a constraint has no variable. Name them in a comment: over x, y")
            self._in_displays.setdefault(left.text, []).append(option)
        tail = self.request.tails[number_of_part] if self.request.tails else range(0)
        for name in (
            n for n in part.names if n in self.variables and n not in part.signed - part.free
        ):
            for fact in self.around.near("option", name):
                key, value = fact.value
                if key == "values":
                    raise UnreadError(f"the variable {name} has a list of values")
                is_meant = fact.at in tail or fact.is_comment or self.request.narrow
                if key in _SIGNS and is_meant and self.builder.kinds[name].rank < 3:
                    bound = number(0 if key in _OF_MATRICES else value)
                    symbol = self.uses[name][0]._replace(args=())
                    rows.append(node("row", node("chain", symbol, bound, text=_SIGNS[key])))
                    self.builder.assumed.append(
                        f"the sign that the text gives {symbol.written} is a constraint"
                    )
        return rows

    def premises(self, resolver: Resolver) -> list[Syntax]:
        """The relations between data that comments state. Those of the text raise a doubt."""
        found: dict[Syntax, None] = {}
        known = {*self.uses, *self.builder.lengths.named, *resolver.indices, "I", "T"}
        tails = [at for tail in self.request.tails for at in tail]
        sizes = self.builder.lengths.named
        stated = (fact.value for size in sizes for fact in self.around.near("relation", size))
        if any(
            isinstance(s, Syntax) and s.text in MIRRORED and {*s.names()} <= sizes for s in stated
        ):
            self.builder.doubts.append(COMPARED_SIZES)
        # A dual or an equivalence is mostly stated for all data, whatever they are called.
        is_a_pair = sum(bool(part.sense) for part in self.parts) > 1
        for name in self.uses:
            if any(map(self.around.is_near, self.around.withdrawn(name))):
                self.builder.doubts.append(f"what the text first says of {name} may still hold")
            if not is_a_pair and name not in self.variables:
                self.builder.doubts += (
                    f"the text describes {name} with the word `{fact.value}`, which was not used"
                    for fact in self.around.near("description", name)
                )
            for fact in self.around.near("relation", name):
                if isinstance(fact.value, str):
                    if name not in self.variables or fact.at in tails:
                        words = DENIAL if fact.value == DENIAL else f"`{fact.value}`"
                        self.builder.doubts.append(
                            f"the text has {words} near {name}, which was not used"
                        )
                    continue
                names = set(fact.value.names())
                if not names <= known and fact.value.text != "∈":
                    continue
                if fact.is_comment and (not names & self.variables or not self.parts[0].sense):
                    found[node("row", resolver.resolve(fact.value))] = None
                elif (
                    not names & self.variables
                    or fact.at in tails
                    or (fact.value.text == "∈" and fact.value.args[0].text == name)
                ):
                    self.builder.doubts.append(
                        f"the text states a relation on {name}, which was not used"
                    )
        if any(set(row.names("ref")) - set(self.uses) for row in found):
            raise UnreadError("a comment relates symbols that the formula does not have")
        return list(found)

    def symbols(self) -> dict[str, Call]:
        builder, names = self.builder, [n for n in self.uses if n not in self.builder.links]
        stated = {name: self._stated(name) for name in names}
        symmetric = {n for n in names if stated[n].keys() & set(_OF_MATRICES)}
        symmetric |= builder.symmetric | {n for part in self.parts for n in part.symmetric}
        for terms in builder.tied * 2:
            if terms & symmetric & self.variables:
                symmetric |= {n for n in terms if n not in self.variables and n + "'" not in terms}
        found = {}
        for name in names:
            options, shape = stated[name], builder.shapes[name]
            is_forced = (
                name in symmetric and len(shape) > 1 and not options.keys() & {*_OF_MATRICES}
            )
            if is_forced and any(f.value == DENIAL for f in self.around.near("relation", name)):
                raise UnreadError(
                    f"it is read only for a symmetric {name}, which the text may deny"
                )
            if is_forced and name in self.variables and not self.parts[0].sense:
                builder.assumed.append(f"{self.uses[name][0].written} is symmetric")
            if name in self.variables:
                options = {"symmetric": True} if name in symmetric and len(shape) > 1 else {}
            elif name not in self.request.unassumed:
                options |= self._assumed(name, options, name in symmetric)
            if options.keys() & set(_OF_MATRICES):
                builder.lengths.join(*shape[-2:])
            found[name] = call(
                "variable" if name in self.variables else "data", name, *shape, **options
            )
        return found | {name: found[whole] for name, whole in builder.links.items()}

    def _stated(self, name: str) -> dict[str, Any]:
        facts: Sequence[TextFact] = self.around.options(name)
        shape, root = self.builder.shapes[name], self.builder.lengths.root
        keys = [root(size).key for size in shape[-2:]]
        may_be_square = len(shape) > 1 and (
            keys[0] == keys[1] or any(isinstance(k, int) for k in keys)
        )
        options: dict[str, Any] = {}
        for key, value in [*(fact.value for fact in facts), *self._in_displays.get(name, ())]:
            if key in _OF_MATRICES and not may_be_square:
                if key != "symmetric" and len(shape) < 2:
                    options.setdefault("above" if key == "pd" else "at_least", Fraction(0))
            else:
                options.setdefault(key, call("tuple", *value) if key == "values" else value)
        if "values" in options:
            return {"values": options["values"]}
        # An upper bound counts only beside a lower one, as in 0 < β < 1.
        is_an_interval = options.keys() & {"above", "at_least"} and len({f.at for f in facts}) < 2
        if not is_an_interval and not any(fact.is_comment for fact in facts):
            dropped = [options.pop(key) for key in ("below", "at_most") if key in options]
            if dropped and name not in self.variables and self.around.near("option", name):
                self.builder.doubts.append(f"a bound on {name} may be only a case in the text")
        return options

    def _assumed(self, name: str, stated: Mapping[str, Any], is_symmetric: bool) -> dict[str, Any]:
        builder, narrow = self.builder, self.request.narrow
        rank, written = len(builder.shapes[name]), self.uses[name][0].written
        bounds = (fact.value for fact in self.around.near("option", name))
        is_open = self.around.near("general", name) or any(
            key in ("below", "at_most") and value <= 0 for key, value in bounds
        )
        assumes = narrow or (self.request.assumes and not is_open)
        is_of_a_form = name in builder.quadratic and assumes
        is_inverted = name in builder.inverted and ("psd" in stated or "symmetric" not in stated)
        if is_of_a_form and "pd" not in stated and (narrow or is_inverted):
            builder.assumed.append(f"{written} is positive definite")
            return {"pd": True}
        if stated.keys() & set(_OF_MATRICES):
            return {}
        if is_of_a_form or (is_symmetric and rank > 1):
            builder.assumed.append(
                f"{written} is {'positive semidefinite' if is_of_a_form else 'symmetric'}"
            )
            return {"psd" if is_of_a_form else "symmetric": True}
        if (
            narrow
            and rank == 1
            and stem(name) in ("y", "t")
            and not stated
            and self._is_a_factor(name)
        ):
            builder.assumed.append(f"{written} \\in \\{{-1, 1\\}}")
            return {"values": call("tuple", -1, 1)}
        needs_sign = assumes and not rank and not stated and self._is_a_factor(name)
        if needs_sign or (narrow and rank < 2 and stated in ({}, {"at_least": 0})):
            builder.assumed.append(f"{written} > 0")
            return {"above": Fraction(0)}
        return {}

    def _is_a_factor(self, name: str) -> bool:
        """Whether it is more than a term of a sum or a right-hand side, in a problem if any."""
        parts = [part for part in self.parts if part.sense] or self.parts
        nodes = (p for part in parts for tree in part.trees for p in tree.walk())
        return any(
            arg.op == "ref" and arg.text == name
            for parent in nodes
            if parent.op not in ("add", "neg", "scalar", "row", "transpose", "inner", "norm")
            if parent.op != "chain" or (parent.text != "=" and _bounds_a_size(parent))
            for arg in parent.args
        )


def _bounds_a_size(comparison: Syntax) -> bool:
    """Such as ‖x‖ ≤ r and x_i ≤ C, but not aᵀx ≥ b."""
    has_a_size = any(part.op in ("norm", "abs", "power", "big") for part in comparison.walk())
    return has_a_size or all(side.op == "ref" for side in comparison.args)
