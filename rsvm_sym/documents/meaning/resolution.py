"""Deciding what is a name, an entry, a call or a product, and how far each sum reaches.

In the result a symbol is a `ref`, whose operands are its subscripts, each an `at`: an index and a
shift. A sum is an `over`, of a `range`, a guard and a body. Every other operation has a rule.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from itertools import takewhile

from rsvm_sym.documents.meaning.facts import Surroundings, rational
from rsvm_sym.documents.meaning.indices import (
    free_indices,
    indices_in,
    ranges_under,
    trailing_sum,
    with_trailing,
)
from rsvm_sym.documents.meaning.sets import named, subscripts_in
from rsvm_sym.documents.parsing.clauses import INDEX_LETTERS
from rsvm_sym.documents.parsing.parser import MUST_BE_A_CALL
from rsvm_sym.documents.parsing.syntax import (
    NOTHING,
    Syntax,
    UnreadError,
    is_symbol,
    node,
    number,
    stem,
)
from rsvm_sym.documents.parsing.tokens import COMPOSITIONS

_FUNCTION_LETTERS = {"f", "g", "h", "F", "L", "ell", "phi", "varphi", "psi", "Phi", "Omega", "K"}
_FUNCTION_LETTERS |= {"k", "kappa", "sigma", "R", "J", "H", "l", "loss", "I", "P", "D", "E", "U"}
_EIGENVALUES = {"lam_max": "lambda_max", "lam_min": "lambda_min", "sigma_max": "spectral"}
_NORMS = {"F": "fro", "Fro": "fro", "fro": "fro", "star": "nuc", "nuc": "nuc", "op": "spectral"}
_NORMS |= {"spectral": "spectral"}
_FEATURE_MAPS, _KERNELS = ("phi", "varphi", "Phi", "psi"), ("K", "k", "kappa")
_SUMS = ("add", "big")
_MOST_NODES = 3000
_DEEPEST_DEFINITION = 8


class Resolver:
    """Resolves the formulas of one claim. The names in `defined` give way to their definitions.

    Of the sums that terms without their index follow, those numbered in `longer_sums` take them in.
    """

    def __init__(
        self,
        trees: Sequence[Syntax],
        around: Surroundings,
        defined: Collection[str] = (),
        longer_sums: Collection[int] = (),
    ) -> None:
        self._longer_sums, self._open_sums, self.has_a_prime = longer_sums, 0, False
        self.around, self.defined = around, defined
        self.indices = indices_in(trees)
        self.doubts: list[str] = []
        self.assumed: list[str] = []
        self._bound: list[str] = []
        self._feature_map: Syntax | None = None
        self._nodes = self._depth = 0
        self._values = {name for tree in trees for name in self._used_as_values(tree)}
        self._arrays = {name for tree in trees for name in self._used_as_arrays(tree)}

    def _used_as_values(self, tree: Syntax) -> Iterator[str]:
        """The symbols that stand somewhere with no bracket after them."""
        if symbol := named(tree, self.indices):
            yield symbol[0].text
            return
        for at, arg in enumerate(tree.args):
            if (
                tree.op == "mul"
                and at
                and tree.args[at - 1].text in (*_FEATURE_MAPS, *_KERNELS)
                and _bare(arg).text == "()"
                and all(map(is_symbol, _bare(arg).args))
            ):
                continue
            after = tree.args[at + 1 : at + 2] if tree.op == "mul" else ()
            if not (after and _bare(after[0]).text == "()" and named(arg, self.indices)):
                yield from self._used_as_values(arg)

    def _used_as_arrays(self, tree: Syntax) -> Iterator[str]:
        if symbol := named(tree, self.indices):
            yield symbol[0].text
        else:
            yield from (name for arg in tree.args for name in self._used_as_arrays(arg))

    def resolve(self, tree: Syntax) -> Syntax:
        self._nodes += 1
        if self._nodes > _MOST_NODES:
            raise UnreadError(f"it has more than {_MOST_NODES} parts")
        if entry := self._numbered_entry(tree):
            return entry
        if symbol := named(tree, self.indices):
            return self._symbol(*symbol)
        args = tree.args
        match tree.op:
            case "num" | "ones" | "infinity" | "nothing":
                return tree
            case "resolved":
                return args[0]
            case "add":
                return self._terms(list(args))
            case "mul" if tree.text == MUST_BE_A_CALL and not self._is_a_function(*args):
                raise UnreadError("it is not clear where the argument of a function ends")
            case "mul":
                return self._product(list(args))
            case "big":
                return self._big(tree)
            case "sub" | "sup":
                return self._scripted(tree)
            case "group" if len(args) == 1:
                return self.resolve(args[0])
            case "group" if args and tree.text in ("()", "[]"):
                return node("vector", *map(self.resolve, args))
            case "norm":
                return node("norm", self.resolve(args[0]))
            case "matrix" if args and len({len(row.args) for row in args}) == 1:
                cells = (self.resolve(cell) for row in args for cell in row.args)
                return node("matrix", *cells, text=str(len(args[0].args)))
            case "call" if tree.text in ("max", "min") and len(args) > 1:
                return reduce(
                    lambda a, b: node("call", a, b, text=tree.text), map(self.resolve, args)
                )
            case "call" if [a.op for a in args] == ["call"] and (
                both := COMPOSITIONS.get((tree.text, args[0].text))
            ):
                return self.resolve(args[0]._replace(text=both))
            case "neg" | "div" | "abs" | "inner" | "infix" | "call" | "cases" | "derivative":
                return tree._replace(args=tuple(map(self.resolve, args)))
            case "chain" if len(args) == 2:
                return tree._replace(args=tuple(map(self.resolve, args)))
        things = {"dots": "a list with dots", "gradient": "a gradient", "group": "a set"}
        raise UnreadError(f"{things.get(tree.op, 'this ' + tree.op)} is not read in this place")

    def _numbered_entry(self, tree: Syntax) -> Syntax | None:
        """x_2 is an entry if x is known, and x_2 is not declared in its own right."""
        if tree.op != "sub" or tree.args[0].op != "sym" or tree.args[1].op != "num":
            return None
        (letter, place), latest = tree.args, self.around.latest
        shape = latest("shape", letter.text)
        is_known = letter.text in self._arrays or (shape and self.around.is_near(shape))
        is_own = any(
            latest(kind, f"{letter.text}_{place.text}") for kind in ("shape", "definition")
        )
        if not is_known or is_own or len(place.text) > 1 or place.text == "0":
            return None
        return self._symbol(letter, (place,))

    def _at(self, script: Syntax) -> Syntax:
        terms = script.args if script.op == "add" else (script,)
        shifts = [rational(term) for term in terms]
        letters = [term for term, shift in zip(terms, shifts, strict=True) if shift is None]
        shift = sum(filter(None, shifts))
        is_index = all(letter.op == "sym" and letter.text in self.indices for letter in letters)
        if len(letters) > 1 or not is_index or shift % 1:
            raise UnreadError("a subscript is not an index, or an index plus a number")
        return node("at", number(shift), text=letters[0].text if letters else "")

    def _symbol(self, symbol: Syntax, subscripts: Sequence[Syntax]) -> Syntax:
        name, places = symbol.text, tuple(map(self._at, subscripts))
        if name in self._bound and not places:
            return node("index", text=name)
        fact = self.around.latest("definition", name)
        if fact and (fact.is_comment or name in self.defined):
            own, body = fact.value
            if any(index.op != "sym" for index in own):
                raise UnreadError(f"the definition of {symbol.written} is not of every entry")
            for index in reversed(own):
                body = node("big", index, NOTHING, node("group", body, text="()"), text="stack")
            value = self._inlined(body)
            return node("entry", value, *places) if places else value
        is_declared = (shape := self.around.latest("shape", name)) and self.around.is_near(shape)
        is_defined = fact and self.around.is_near(fact)
        is_ones = self.around.latest("ones", name) or (
            name == "e" and not (is_declared or is_defined)
        )
        if not places and is_ones:
            self.assumed.append(f"{symbol.written} is the vector of ones")
            return node("ones")
        if stem(name) == "I" and not places and not is_declared:
            return node("identity")
        return Syntax("ref", places, name, symbol.written)

    def _inlined(self, body: Syntax) -> Syntax:
        self._depth += 1
        if self._depth > _DEEPEST_DEFINITION:
            raise UnreadError("its definitions refer to each other")
        self.indices |= indices_in([body])
        self._values |= set(self._used_as_values(body))
        value = self.resolve(body)
        self._depth -= 1
        return value

    def _scripted(self, tree: Syntax) -> Syntax:
        base, script = tree.args
        if tree.op == "sub" and base.op == "norm":
            if script.op == "sub" and stem(script.args[0].text) in ("ell", "l", "L"):
                script = script.args[1]
            if script.text in _NORMS:
                return node("norm", self.resolve(base.args[0]), text=_NORMS[script.text])
            if script.op != "infinity" and rational(script) is None:
                raise UnreadError("a norm's order is not a number, ∞, F or *")
            return node("norm", self.resolve(base.args[0]), self.resolve(script))
        if script.op == "mark" and script.text == "plus" and base.op == "group":
            return node("call", self.resolve(base), text="pos")
        if tree.op == "sub":
            return node("entry", self.resolve(base), *map(self._at, subscripts_in(script)))
        if script.text in ("T", "prime") and script.op in ("sym", "mark"):
            self.has_a_prime |= script.text == "prime"
            return node("transpose", self.resolve(base))
        if base.text == "e" and base.op == "sym":
            return node("call", self.resolve(script), text="exp")
        if script.text == "inverseT" or (script.op == "neg" and script.args[0].text == "T"):
            return node("transpose", node("power", self.resolve(base), text="-1"))
        is_entrywise = script.op == "entrywise"
        script = script.args[0] if is_entrywise else script
        script = script.args[0] if script.op == "group" and is_entrywise else script
        if (degree := rational(script)) is not None and abs(degree) <= 100:
            return node("each" if is_entrywise else "power", self.resolve(base), text=str(degree))
        if script.op in ("mark", "group", "num") or set(script.names()) & self.indices:
            raise UnreadError("a superscript is neither a power nor a transpose")
        self.doubts.append("a superscript was read as a power")
        return node("raised", self.resolve(base), self.resolve(script))

    def _product(self, factors: list[Syntax]) -> Syntax:
        found: list[Syntax] = []
        while factors:
            factor = factors.pop(0)
            if factor.op == "slash":
                below = self._next_factor(factor.args[0], factors)
                is_numeric = below.op == "num" and found[-1].op == "num"
                above = reduce(lambda a, b: node("times", a, b), found)
                found = [node("div", above, below)]
                if factors and factors[0].op != "slash" and not is_numeric:
                    return node("solidus", above, below, self._product(factors))
                if factors and factors[0].op == "sym":
                    self.doubts.append(f"{factors[0].written} may stand below the slash before it")
            elif factor.text == "1" and found and not factors and found[-1].op != "num":
                found.append(node("ones"))
            else:
                found.append(self._next_factor(factor, factors))
        return reduce(lambda a, b: node("times", a, b), found)

    def _next_factor(self, factor: Syntax, rest: list[Syntax]) -> Syntax:
        """The factor, with the bracket after it if that holds its arguments or its position."""
        symbol, bracket = named(factor, self.indices), _bare(rest[0]) if rest else NOTHING
        places = [self._position(arg) for arg in bracket.args] if bracket.text == "[]" else []
        if places and NOTHING not in places and (symbol or factor.op == "group"):
            value = node("entry", self.resolve(factor), *places)
        elif symbol and bracket.text == "()" and self._is_applied(symbol[0], bracket):
            if symbol[1]:
                raise UnreadError(f"the family of functions {symbol[0].written} is not known")
            value = self.applied(symbol[0], bracket.args)
        elif (
            bracket.text == "()"
            and factor.op == "sup"
            and not symbol
            and self._may_be_called(factor)
        ):
            raise UnreadError("a function with a superscript is not known")
        else:
            return self.resolve(factor)
        return self.resolve(_with_base(rest.pop(0), node("resolved", value)))

    def _position(self, tree: Syntax) -> Syntax:
        """What stands in x[0], x[n − 1] or A[i, 0], which count from 0, or else nothing."""
        terms = tree.args if tree.op == "add" else (tree,)
        letters = [term for term in terms if rational(term) is None]
        shift = sum(rational(term) or 0 for term in terms)
        if shift % 1 or len(letters) > 1 or any(letter.op != "sym" for letter in letters):
            return NOTHING
        if letters and letters[0].text in self.indices:
            return self._at(tree)
        return node("nth", number(shift), *letters)

    def _may_be_called(self, factor: Syntax) -> bool:
        """Such as f'(x), which is no transposed vector times x."""
        return factor.args[1].text == "prime" and stem(factor.args[0].text) in (
            "f",
            "g",
            "h",
            "phi",
        )

    def _is_a_function(self, factor: Syntax, bracket: Syntax) -> bool:
        symbol = named(factor, self.indices)
        is_defined = symbol and self.around.latest("function", symbol[0].text)
        return bool(symbol and is_defined and self._is_applied(symbol[0], bracket))

    def _is_applied(self, symbol: Syntax, bracket: Syntax) -> bool:
        name, around = symbol.text, self.around
        function = around.latest("function", name) or around.latest("abstract", name)
        if len(bracket.args) != 1 or name in _EIGENVALUES or (function and function.is_comment):
            return True
        if name in self._values or name in self._bound or stem(name) in ("n", "m", "N"):
            return False
        if function:
            return True
        if around.latest("shape", name) or around.options(name):
            return False
        is_a_word = len(stem(name)) > 1 and r"\mathrm" in symbol.written
        return is_a_word or stem(name) in _FUNCTION_LETTERS or bracket.args[0].op not in _SUMS

    def applied(self, function: Syntax, arguments: Sequence[Syntax]) -> Syntax:
        name = function.text
        if name in _EIGENVALUES:
            return node("call", *map(self.resolve, arguments), text=_EIGENVALUES[name])
        fact, abstract = self.around.latest("function", name), self.around.latest("abstract", name)
        if abstract and (not fact or abstract.at >= fact.at) and len(arguments) == 1:
            return Syntax("abstract", (self.resolve(arguments[0]),), name, function.written)
        if (fact is None or fact.value[1] is None) and (
            value := self._features(function, arguments)
        ):
            return value
        if fact is None or fact.value[1] is None or len(fact.value[0]) != len(arguments):
            raise UnreadError(
                f"the function {function.written} is not known. Define it in a comment, `function "
                f"{function.written}(x) = …`, or declare it, `{function.written} \\in \\R`"
            )
        parameters, body = fact.value
        if not self.around.is_near(fact) and not fact.is_comment:
            self.doubts.append(f"{function.written} was taken from a definition far above")
        changed = {p: a for p, a in zip(parameters, arguments, strict=True) if p[:3] != a[:3]}
        bound = {r.args[0].text for b in body.walk() if b.op == "big" for r in ranges_under(b)[0]}
        if any(p.op != "sym" or bound & set(a.names()) for p, a in changed.items()):
            raise UnreadError(f"{function.written} cannot be applied to these arguments")
        values = {
            p.text: a if is_symbol(a) else node("group", a, text="()") for p, a in changed.items()
        }
        return self._inlined(body.replaced(values))

    def _features(self, function: Syntax, arguments: Sequence[Syntax]) -> Syntax | None:
        """φ(x_i) is a vector φ_i if x stands nowhere else, and K(x_i, x_j) is then ⟨φ_i, φ_j⟩."""
        points = [named(argument, self.indices) for argument in arguments]
        places = [
            p[1] for p in points if p and p[1] and p[0].text == "x" and "x" not in self._values
        ]
        if len(places) == len(points) == 1 and function.text in _FEATURE_MAPS:
            self._feature_map = function
            self.assumed.append(f"{function.written}(x_i) is a vector of features")
            return self._symbol(function, places[0])
        if len(places) == len(points) == 2 and function.text in _KERNELS and self._feature_map:
            self.assumed.append(f"{function.written} is the inner product of the features")
            return node("inner", *(self._symbol(self._feature_map, place) for place in places))
        return None

    def _terms(self, terms: list[Syntax]) -> Syntax:
        """A sum takes in the later terms up to the last one that has its index."""
        found = []
        while terms:
            term = terms.pop(0)
            big = trailing_sum(term)
            own = set() if big is None else {r.args[0].text for r in ranges_under(big)[0]}
            reach = max(
                (k + 1 for k, later in enumerate(terms) if own & self._open_letters(later)),
                default=0,
            )
            if big is not None and big.text == "sum":
                loose = len(list(takewhile(lambda later: not trailing_sum(later), terms[reach:])))
                reach += loose * (self._open_sums in self._longer_sums)
                self._open_sums += bool(loose)
            if big is not None and reach and not own & set(self._bound):
                if any(trailing_sum(later) for later in terms[:reach]) or term.op == "neg":
                    self.doubts.append("a sum without brackets was taken to reach over later terms")
                body = node("group", node("add", big.args[2], *terms[:reach]), text="()")
                term = with_trailing(term, big._replace(args=(*big.args[:2], body)))
                del terms[:reach]
            found.append(self.resolve(term))
        return reduce(lambda a, b: node("add", a, b), found)

    def _open_letters(self, tree: Syntax) -> set[str]:
        if tree.op == "sym":
            return {tree.text}
        if tree.op != "big":
            return set().union(*map(self._open_letters, tree.args))
        own = {r.args[0].text for r in ranges_under(tree)[0]}
        return self._open_letters(tree.args[2]) - own if own else set()

    def _big(self, tree: Syntax) -> Syntax:
        if tree.text.startswith("arg"):
            raise UnreadError("an argmin is not read in this place")
        ranges, guards = ranges_under(tree)
        own = [r.args[0].text for r in ranges]
        self._bound += own
        body = self.resolve(tree.args[2])
        guard = [self.resolve(part) for part in guards]
        del self._bound[len(self._bound) - len(own) :]
        free = free_indices(body)
        if not ranges:
            open_ones = [name for name in free if name not in self._bound]
            if len(open_ones) != 1:
                raise UnreadError("a sum does not say what it runs over")
            ranges = [node("range", Syntax("sym", text=open_ones[0]), NOTHING, NOTHING)]
        if set(body.names("index")) & set(own) - set(INDEX_LETTERS) and tree.text != "sum":
            raise UnreadError(f"a {tree.text} over a variable stands inside the formula")
        for index, first, last in (r.args for r in reversed(ranges)):
            if index.text not in free and last == NOTHING and not guard:
                raise UnreadError(f"nothing shows the range of {index.written}")
            bounds = node("range", first, last, text=index.text)
            body = node("over", bounds, body, *guard, text=tree.text)
            guard = []
        return body

    def within(self, indices: Sequence[str], tree: Syntax) -> Syntax:
        """The tree, under a quantifier."""
        self._bound += indices
        resolved = self.resolve(tree)
        del self._bound[len(self._bound) - len(indices) :]
        return resolved


def _bare(tree: Syntax) -> Syntax:
    return _bare(tree.args[0]) if tree.op in ("sub", "sup") else tree


def _with_base(tree: Syntax, base: Syntax) -> Syntax:
    if tree.op not in ("sub", "sup"):
        return base
    return tree._replace(args=(_with_base(tree.args[0], base), tree.args[1]))
