"""What each operation means on scalars, columns, rows and matrices.

Each rule serves twice: on bare kinds, to find the ranks that fit, and then on real operands.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from rsvm_sym.documents.meaning.recipes import call
from rsvm_sym.documents.meaning.sizes import Length, Lengths
from rsvm_sym.documents.parsing.syntax import UnreadError
from rsvm_sym.documents.parsing.tokens import OF_SYMMETRIC_MATRICES


class MisfitError(UnreadError):
    """The operation has no meaning on operands of these ranks."""


class Typed(NamedTuple):
    """A recipe and its shape.

    `terms` names the matrices that it is a combination of, with ' for a transposed one. `split`
    is a scalar factor and the rest, and `form` is the factors of xᵀQ or PQ, and the matrices named.
    """

    recipe: Any
    shape: tuple[Length, ...] = ()
    is_row: bool = False
    is_numeral: bool = False
    terms: frozenset[str] = frozenset()
    split: tuple[Any, Any] | None = None
    form: tuple[Any, Any, frozenset[str]] | None = None

    @property
    def rank(self) -> int:
        return len(self.shape)


class Rules:
    """`cost` adds up how far the rules had to be stretched. The hooks do nothing here."""

    def __init__(self) -> None:
        self.lengths, self.cost = Lengths(), 0.0
        self.doubts: list[str] = []
        self.assumed: list[str] = []
        self.symmetric, self.quadratic, self.inverted = set[str](), set[str](), set[str]()
        self.tied: list[frozenset[str]] = []
        self.has_an_odd_transpose = False

    def same(self, first: Length, second: Length, *operands: Typed) -> None:
        """These sizes must be equal."""

    def warn(self, message: str, *operands: Typed) -> None:
        """Something is amiss with these operands."""

    def choose(self, question: str, **costs: float) -> str:
        """One of several meanings."""
        return next(iter(costs))

    def strain(self, cost: float, doubt: str = "") -> None:
        self.cost += cost
        self.doubts += [doubt] * bool(doubt)

    def apply(self, op: str, text: str, operands: list[Typed]) -> Typed:
        if any(operand.rank > 2 for operand in operands):
            raise MisfitError("a family of matrices stands without a subscript")
        rule: Callable[..., Typed] = getattr(self, f"_{op}")
        return rule(text, *operands)

    def _num(self, text: str) -> Typed:
        return Typed(Fraction(text), is_numeral=True)

    def _infinity(self, _: str) -> Typed:
        return Typed(math.inf, is_numeral=True)

    def _nothing(self, _: str) -> Typed:
        return Typed(None)

    def _ones(self, _: str) -> Typed:
        size = self.lengths.unknown()
        return Typed(call("ones", size), (size,))

    def _identity(self, _: str) -> Typed:
        size = self.lengths.unknown()
        return Typed(call("eye", size), (size, size))

    def _neg(self, _: str, a: Typed) -> Typed:
        split = (call("neg", a.split[0]), a.split[1]) if a.split else None
        return a._replace(recipe=call("neg", a.recipe), split=split, form=None)

    def _alike(self, a: Typed, b: Typed, verb: str, spreading: float) -> Typed:
        """The shape of an entrywise operation, in which a scalar spreads at this cost."""
        wide, narrow = (a, b) if a.rank >= b.rank else (b, a)
        if wide.rank != narrow.rank:
            if narrow.rank:
                raise MisfitError(f"a matrix is {verb} a vector")
            self.strain(0 if narrow.is_numeral and verb != "added to" else spreading * wide.rank)
        elif a.is_row != b.is_row:
            self.strain(3)
            self.has_an_odd_transpose |= verb != "compared with"
            row, column = (a, b) if a.is_row else (b, a)
            self.warn(f"a row is {verb} a column: {{}}, transposed, and {{}}", row, column)
        for first, second in zip(a.shape, b.shape, strict=False):
            self.same(first, second, a, b)
        is_numeral = a.is_numeral and b.is_numeral
        return Typed(None, wide.shape, wide.is_row, is_numeral, a.terms | b.terms)

    def _add(self, _: str, a: Typed, b: Typed) -> Typed:
        if {a.rank, b.rank} == {0, 2}:
            self.doubts.append("a number was added to every entry of a matrix")
        return self._alike(a, b, "added to", 1.5)._replace(recipe=call("+", a.recipe, b.recipe))

    def _chain(self, sign: str, a: Typed, b: Typed) -> Typed:
        both = self._alike(a, b, "compared with", 2.5 if sign == "=" else 1)
        if sign in ("=", ":=", "!="):
            self.tied.append(both.terms)
            return both._replace(recipe=call("ne" if sign == "!=" else "eq", a.recipe, b.recipe))
        if sign == "∈":
            raise MisfitError("a set is not read in this place")
        plain = {">>": ">=", "<<": "<=", "≻": ">", "≺": "<"}.get(sign, sign)
        is_curly = plain != sign
        self.strain(0.3 * (is_curly and both.rank < 2) + 0.7 * (is_curly and not both.rank))
        if both.rank == 2 and (a.rank == b.rank or Fraction(0) in (a.recipe, b.recipe)):
            costs = (
                {"semidefinite": 0.0, "entrywise": 2.0}
                if is_curly
                else {"entrywise": 0.0, "semidefinite": 1.0}
            )
            if (
                self.choose(f"{'⪰' if is_curly else '≥'} between matrices", **costs)
                == "semidefinite"
            ):
                self._square(
                    both._replace(recipe=a.recipe if a.rank else b.recipe), is_symmetric=True
                )
                high, low = (a, b) if ">" in plain else (b, a)
                if len(plain) == 1:
                    self.assumed.append("a definite matrix may be singular")
                recipe = (
                    call(">>", high.recipe, low.recipe) if high.rank else call("<<", low.recipe, 0)
                )
                return both._replace(recipe=recipe)
        elif both.rank == 2 and is_curly:
            raise MisfitError("⪰ stands between a matrix and a number")
        return both._replace(recipe=call(plain, a.recipe, b.recipe))

    def _square(self, a: Typed, is_symmetric: bool = False) -> None:
        if a.rank != 2:
            raise MisfitError("a square matrix is needed")
        self.same(a.shape[0], a.shape[1], a)
        if is_symmetric:
            self.symmetric |= {n for n in a.terms if "'" not in n and n + "'" not in a.terms}

    def _times(self, _: str, a: Typed, b: Typed) -> Typed:
        if not a.rank or not b.rank:
            scalar, other = (b, a) if a.rank else (a, b)
            self.strain(0.1 * (a.rank > 0))
            if not other.rank:
                return Typed(
                    call("*", a.recipe, b.recipe), is_numeral=a.is_numeral and b.is_numeral
                )
            factor, core = other.split or (None, other.recipe)
            factor = scalar.recipe if factor is None else call("*", scalar.recipe, factor)
            return other._replace(recipe=call("*", factor, core), split=(factor, core))
        left, right = (x.split[1] if x.split else x.recipe for x in (a, b))
        if a.rank == 1 and not a.is_row and b.is_row:
            core = Typed(call("outer", left, right), a.shape + b.shape)
        elif b.is_row or (a.rank == 1 and not a.is_row and b.rank == 2):
            raise MisfitError("a product has a row or a column on the wrong side")
        else:
            if a.rank == 1 and not a.is_row:
                self.strain(3, "a product of two columns was read as their inner product")
            self.same(a.shape[-1], b.shape[0], a, b)
            shape = a.shape[:-1] + b.shape[1:]
            core = Typed(call("dot", left, right), shape, a.is_row and len(shape) == 1)
            if a.is_row and b.rank == 2:
                core = core._replace(form=(left, right, b.terms))
            elif a.form and a.is_row and b.rank == 1:
                core = Typed(call("dot", a.form[0], call("dot", a.form[1], right)))
                self.quadratic |= a.form[2] if a.form[0] == right else set()
            elif a.rank == b.rank == 2 and a.terms and b.terms:
                core = core._replace(form=(left, right, a.terms | b.terms))
        for factor in (x.split[0] for x in (b, a) if x.split):
            core = self._times("", Typed(factor), core)
        return core

    def _infix(self, sign: str, a: Typed, b: Typed) -> Typed:
        if sign == "⊙":
            self.strain(2 * (not a.rank or not b.rank))
            shape = self._alike(a, b, "multiplied by", 0)
            return Typed(call("hadamard", a.recipe, b.recipe), shape.shape, shape.is_row)
        if sign == "•" or (sign == "·" and a.rank == b.rank == 1 and a.is_row == b.is_row):
            return self._inner("", a, b)
        is_open = sign == "·" and a.rank == b.rank == 2
        if is_open and self.choose("A · B", inner=0, product=0.5) == "inner":
            return self._inner("", a, b)
        self.strain(0.2 * (sign == "·" and not a.rank and not b.rank))
        return self._times("", a, b)

    def _inner(self, _: str, a: Typed, b: Typed) -> Typed:
        if a.rank != b.rank:
            raise MisfitError("the sides of an inner product differ in rank")
        self._alike(a._replace(is_row=False), b._replace(is_row=False), "multiplied by", 0)
        self.strain(2 * (not a.rank), "an inner product was read between numbers" * (not a.rank))
        self.tied.append(a.terms | b.terms)
        return Typed(call(("*", "dot", "inner")[a.rank], a.recipe, b.recipe))

    def _div(self, _: str, a: Typed, b: Typed) -> Typed:
        if b.rank:
            self.strain(3, "a division was read entry by entry")
            return self._alike(a, b, "divided by", 0)._replace(recipe=call("/", a.recipe, b.recipe))
        if a.rank:
            return self._times("", Typed(call("/", Fraction(1), b.recipe)), a)
        return Typed(call("/", a.recipe, b.recipe), is_numeral=a.is_numeral and b.is_numeral)

    def _solidus(self, _: str, a: Typed, b: Typed, rest: Typed) -> Typed:
        if not rest.rank and self.choose("a/bc", **{"(a/b)c": 0, "a/(bc)": 0}) == "a/(bc)":
            return self._div("", a, self._times("", b, rest))
        return self._times("", self._div("", a, b), rest)

    def _transpose(self, _: str, a: Typed) -> Typed:
        if a.is_numeral and a.recipe == 1:
            a = self._ones("")
        if not a.rank:
            self.strain(2.5, "a number was transposed")
            self.has_an_odd_transpose = True
            return a
        if a.rank == 1:
            self.strain(0.5 * a.is_row)
            return a._replace(is_row=not a.is_row, form=None)
        return Typed(call("T", a.recipe), a.shape[::-1], terms=frozenset(n + "'" for n in a.terms))

    def _power(self, degree: str, a: Typed) -> Typed:
        if not a.rank:
            return Typed(call("**", a.recipe, Fraction(degree)), is_numeral=a.is_numeral)
        if a.rank == 1 and degree == "2":
            self.strain(3, "the square of a vector was read as its squared length")
            return Typed(call("dot", a.recipe, a.recipe))
        self._square(a)
        if degree not in ("-1", "2"):
            raise MisfitError(f"the power {degree} of a matrix is not read")
        if degree == "2":
            return Typed(call("dot", a.recipe, a.recipe), a.shape)
        self.inverted |= a.terms if len(a.terms) == 1 else set()
        return Typed(
            call("inv", a.recipe), a.shape, terms=a.terms if len(a.terms) == 1 else frozenset()
        )

    def _each(self, degree: str, a: Typed) -> Typed:
        return Typed(call("**", a.recipe, Fraction(degree)), a.shape, a.is_row)

    def _raised(self, _: str, a: Typed, b: Typed) -> Typed:
        if a.rank or b.rank:
            raise MisfitError("a power is not of numbers")
        return Typed(call("**", a.recipe, b.recipe))

    def _abs(self, _: str, a: Typed) -> Typed:
        self.strain(0.3 * a.rank, "|A| was read entry by entry" * (a.rank == 2))
        return Typed(call("abs", a.recipe), a.shape, a.is_row)

    def _norm(self, kind: str, a: Typed, order: Typed | None = None) -> Typed:
        if kind and a.rank != 2:
            raise MisfitError("a matrix norm, or a dual norm, stands around a vector")
        if not a.rank:
            self.strain(2.5, "a norm was read around a number")
            return Typed(call("abs", a.recipe))
        p = Fraction(2) if order is None else order.recipe
        if a.rank == 1:
            self.assumed += ["a norm without a subscript is Euclidean"] * (order is None)
            return Typed(call("norm", a.recipe, p))
        if not kind and p == 2:
            self.strain(0.5)
            kind = self.choose("the norm of a matrix", fro=0, spectral=0)
        if not kind:
            raise MisfitError("of the norms of a matrix, only F, * and 2 are read")
        return Typed(call("norm", a.recipe, kind))

    def _call(self, name: str, *operands: Typed) -> Typed:
        if len(operands) == 2 and name in ("max", "min", "huber"):
            a, b = operands
            both = self._alike(a, b, "compared with", 1)
            self.strain(0.5 * both.rank)
            return Typed(call(name, a.recipe, b.recipe), both.shape, both.is_row)
        if len(operands) != 1 or name in ("det", "huber"):
            raise MisfitError(f"{name} is not read with these arguments")
        (a,) = operands
        if name in ("tr", "trace"):
            self.tied += [a.form[2]] if a.form and a.rank == 2 else []
            self._square(a)
            return Typed(call("trace", a.recipe))
        if name in OF_SYMMETRIC_MATRICES:
            self._square(a, is_symmetric=True)
            return Typed(call(name, a.recipe))
        if name == "spectral":
            return self._norm(name, a)
        if name == "diag":
            if a.rank == 1:
                return Typed(call("diag", a.recipe), a.shape * 2)
            self._square(a)
            return Typed(call("diag", a.recipe), a.shape[:1])
        if name in ("max", "min", "logsumexp"):
            if a.rank != 1:
                raise MisfitError(f"{name} of one argument needs a vector")
            return Typed(call(name, a.recipe))
        self.strain(a.rank, f"{name} of a matrix was read entry by entry" * (a.rank == 2))
        name = {"ln": "log", "sgn": "sign", "relu": "pos"}.get(name, name)
        return Typed(call(name, a.recipe), a.shape, a.is_row)

    def _vector(self, _: str, *entries: Typed) -> Typed:
        if any(entry.rank for entry in entries):
            raise MisfitError("a list of vectors is not read")
        return Typed(
            call(
                "+",
                call("*", Fraction(0), call("ones", len(entries))),
                call("list", *(e.recipe for e in entries)),
            ),
            (Length("", len(entries)),),
        )

    def _matrix(self, width: str, *cells: Typed) -> Typed:
        count = int(width)
        rows = [cells[k : k + count] for k in range(0, len(cells), count)]
        if len(cells) == 1:
            return cells[0]
        if count == 1 or len(rows) == 1:
            return self._vector("", *cells)._replace(is_row=len(rows) == 1)
        heights, widths = ([self.lengths.unknown() for _ in side] for side in (rows, rows[0]))
        one = Length("", 1)
        for row, height in zip(rows, heights, strict=True):
            for cell, breadth in zip(row, widths, strict=True):
                if cell.recipe != 0:
                    shape = cell.shape + (one,) * (2 - cell.rank)
                    for own, size in zip(
                        shape[::-1] if cell.is_row else shape, (height, breadth), strict=True
                    ):
                        self.same(own, size, cell)
        terms = frozenset().union(*(row[k].terms for k, row in enumerate(rows) if k < count))
        listed = call("list", *(call("list", *(cell.recipe for cell in row)) for row in rows))
        is_numeric = not any(cell.rank for cell in cells)
        sizes = (Length("", len(rows)), Length("", count))
        shape = sizes if is_numeric else (self.lengths.unknown(), self.lengths.unknown())
        return Typed(call("block", listed), shape, terms=terms)

    def _cases(self, _: str, *parts: Typed) -> Typed:
        guards, values = parts[::2], parts[1::2]
        if not values or len(guards) != len(values) or guards[-1].recipe is not None:
            raise MisfitError("its cases do not end with `otherwise`")
        if any(guard.rank or guard.recipe is None for guard in guards[:-1]):
            raise MisfitError("a case does not compare numbers")
        widest = max(values, key=lambda value: value.rank)
        for value in values:
            self._alike(value, widest, "listed with", 1)
        branches = (
            call("tuple", g.recipe, v.recipe) for g, v in zip(guards[:-1], values, strict=False)
        )
        return Typed(call("cases", *branches, values[-1].recipe), widest.shape, widest.is_row)

    def _derivative(self, _: str, function: Typed, point: Typed, claimed: Typed) -> Typed:
        if function.rank or point.rank != claimed.rank:
            raise MisfitError("the gradient does not have the rank of its variable")
        self._alike(point._replace(is_row=claimed.is_row), claimed, "compared with", 0)
        return Typed(call("list", function.recipe, point.recipe, claimed.recipe))

    def _scalar(self, role: str, a: Typed) -> Typed:
        if a.rank:
            raise MisfitError(f"{role} is not a number")
        return a
