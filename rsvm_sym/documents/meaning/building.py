"""A resolved tree as a recipe, once each symbol has a rank. Sizes are found on the way."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from rsvm_sym.documents.meaning.facts import Surroundings, rational
from rsvm_sym.documents.meaning.indices import free_indices
from rsvm_sym.documents.meaning.ranks import Kind, operands_of, without_units
from rsvm_sym.documents.meaning.recipes import Call, call
from rsvm_sym.documents.meaning.rules import Rules, Typed
from rsvm_sym.documents.meaning.sets import named
from rsvm_sym.documents.meaning.sizes import ClashError, Length
from rsvm_sym.documents.parsing.syntax import NOTHING, Syntax, UnreadError, node

OPEN_SIZE = "a size is neither a letter nor a number, and was left open"


class Builder(Rules):
    """`answers` settles the questions on which the rules allow several meanings.

    In its recipes a symbol is `Call("symbol", name)` and a size is a `Length`, for now.
    """

    def __init__(
        self,
        kinds: Mapping[str, Kind],
        around: Surroundings,
        answers: Mapping[str, str],
        origin: int,
    ) -> None:
        super().__init__()
        self.kinds, self.around, self.answers, self.origin = kinds, around, answers, origin
        self.questions: dict[str, dict[str, float]] = {}
        self.shapes: dict[str, tuple[Length, ...]] = {}
        self.functions: dict[str, Length] = {}
        self.links: Mapping[str, str] = {}
        self.whole: set[str] = set()
        # The part that is being built, and each warning with its part and its operands.
        self.part, self.warnings = 0, list[tuple[int, str, tuple[Any, ...]]]()
        self.clashes: list[tuple[Length, Length]] = []
        self._indices: dict[str, tuple[Length, int, bool]] = {}
        self._extents: dict[Length, list[tuple[Length, int, Any, str]]] = defaultdict(list)
        self._unranged: list[tuple[str, Length]] = []

    def choose(self, question: str, **costs: float) -> str:
        self.questions[question] = costs
        return self.answers.get(question, next(iter(costs)))

    def warn(self, message: str, *operands: Typed) -> None:
        self.warnings.append((self.part, message, tuple(a.recipe for a in operands)))

    def same(self, first: Length, second: Length, *operands: Typed) -> None:
        if clash := self.lengths.join(first, second):
            self.clashes.append(clash)
            places = f"{{}} has {clash[0]} entries along an axis where {{}} has {clash[1]}"
            alone = f"{{}} has {clash[0]} entries along an axis where {clash[1]} are needed"
            self.warn("sizes clash: " + (places if len(operands) == 2 else alone), *operands)

    def length(self, tree: Syntax, depth: int = 0) -> Length:
        """The size that is written n, n − 1 or 3. Any other is left open."""
        terms = tree.args if tree.op == "add" else (tree,)
        letters = [term for term in terms if rational(term) is None]
        offset = sum(rational(term) or 0 for term in terms)
        symbol = named(letters[0], "ijk") if len(letters) == 1 else None
        if offset % 1 or (letters and symbol is None):
            self.doubts.append(OPEN_SIZE)
            return self.lengths.unknown()
        if symbol is None:
            return Length("", int(offset))
        name = symbol[0].text + "_i" * bool(symbol[1])
        self.assumed += [f"the sizes {symbol[0].written}_i are all equal"] * bool(symbol[1])
        alias = self.around.latest("definition", name)
        if alias and alias.is_comment and depth < 4:
            return self.length(alias.value[1], depth + 1).plus(int(offset))
        self.lengths.named.add(name)
        return Length(name, int(offset))

    def declare(self, name: str, trusts_far: bool) -> None:
        rank, fact = self.kinds[name].rank, self.around.latest("shape", name)
        shape = [self.lengths.unknown() for _ in range(rank)]
        if fact:
            count, dims = fact.value
            dims = dims if count + len(dims) == rank else without_units(dims)
            if count + len(dims) != rank and self.around.is_near(fact):
                self.doubts.append(f"{name} does not have the rank that it is declared with")
            elif count + len(dims) == rank and (trusts_far or self.around.is_near(fact)):
                shape[count:] = map(self.length, dims)
        self.shapes[name] = tuple(shape)

    def build(self, tree: Syntax) -> Typed:
        match tree.op:
            case "ref":
                return self._referred(tree)
            case "size":
                return Typed(self.length(Syntax("sym", text=tree.text)))
            case "index":
                return Typed(
                    call("+", self._index(tree.text), Fraction(self._indices[tree.text][1]))
                )
            case "entry":
                return self._entry(self.build(tree.args[0]), tree.args[1:])
            case "abstract":
                point = self.build(tree.args[0])
                self.same(
                    self.functions.setdefault(tree.text, point.shape[0]), point.shape[0], point
                )
                function = call("convex_function", tree.text, self.functions[tree.text])
                return Typed(call("apply", function, point.recipe))
            case "over":
                return self._over(tree)
            case "row":
                return self._row(tree.args[0], tree.args[1:])
        return self.apply(tree.op, tree.text, [self.build(part) for part in operands_of(tree)])

    def _referred(self, tree: Syntax) -> Typed:
        name = self.links.get(tree.text, tree.text)
        whole = Typed(Call("symbol", (name,)), self.shapes[name])
        is_a_slice = whole.rank == 2 and len(tree.args) == 1 and name in self.whole
        question = f"{tree.written}_i in {name}"
        if is_a_slice and name[0].isupper() and self.choose(question, row=0, column=0) == "column":
            whole = Typed(call("T", whole.recipe), whole.shape[::-1])
        value = self._entry(whole, tree.args)
        terms = frozenset([name] if value.rank == 2 else [])
        return value._replace(is_row=self.kinds[tree.text].is_row and value.rank == 1, terms=terms)

    def _index(self, name: str) -> Call:
        if name not in self._indices:
            raise UnreadError(f"the index {name} is not bound by a sum or a range")
        return Call("index", (name, self._indices[name][0]))

    def _entry(self, array: Typed, places: Sequence[Syntax]) -> Typed:
        recipe = array.recipe
        for axis, place in zip(array.shape, places, strict=False):
            shift = int(place.args[0].text)
            if place.op == "nth" and place.args[1:]:
                size = self.length(place.args[1])
                if self.lengths.root(axis).key != self.lengths.root(size).key:
                    raise UnreadError("square brackets after a symbol hold no position in it")
                recipe = call("[]", recipe, call("+", size, shift))
                continue
            if not place.text:
                recipe = call("[]", recipe, shift - self.origin * (place.op == "at"))
                if place.op == "at":
                    self._extents[axis].append((Length("", shift), self.part, array.recipe, ""))
                continue
            index = self._index(place.text)
            size, first, is_ranged = self._indices[place.text]
            shift += first - self.origin
            if shift < 0 or (shift and not is_ranged):
                raise UnreadError(f"the subscript {place.text} is shifted past its range")
            recipe = call("[]", recipe, call("+", index, shift) if shift else index)
            if is_ranged:
                self._extents[axis].append((size.plus(shift), self.part, array.recipe, place.text))
            else:
                self.same(axis, size, array)
        return Typed(recipe, array.shape[len(places) :])

    def _bind(self, bounds: Syntax) -> None:
        first, last = bounds.args
        if last == NOTHING:
            self._indices[bounds.text] = (self.lengths.unknown(), self.origin, False)
            self._unranged.append((bounds.text, self._indices[bounds.text][0]))
            return
        start = rational(first)
        if (
            start is None
            or start % 1
            or set(last.names()) & set(self._indices)
            or last.names("infinity")
        ):
            raise UnreadError(f"the range of {bounds.text} does not run from a number to a size")
        self._indices[bounds.text] = (self.length(last).plus(1 - int(start)), int(start), True)

    def _over(self, tree: Syntax) -> Typed:
        outer, bounds = dict(self._indices), tree.args[0]
        self._bind(bounds)
        body, *guard = map(self.build, tree.args[1:])
        index, options = self._index(bounds.text), {"where": guard[0].recipe} if guard else {}
        self._indices = outer
        recipe = call(tree.text, body.recipe, index, **options)
        if tree.text == "stack":
            return Typed(recipe, (index.args[1], *body.shape))
        return Typed(recipe, body.shape, body.is_row, terms=body.terms)

    def _row(self, formula: Syntax, ranges: Sequence[Syntax]) -> Typed:
        given = {bounds.text: bounds for bounds in ranges}
        for name in free_indices(formula):
            self._bind(given.get(name, node("range", NOTHING, NOTHING, text=name)))
        value = self.build(formula)
        self._indices = {}
        return value

    def fit_ranges(self) -> None:
        """Each axis is as long as the furthest that an index runs along it."""
        root = self.lengths.root
        for axis, uses in self._extents.items():
            for extent, self.part, array, index in sorted(
                uses, key=lambda u: (not u[3], -u[0].offset)
            ):
                own, needed = root(axis), root(extent)
                if own.key == needed.key and needed.offset <= own.offset:
                    continue
                if not index and own.key and isinstance(own.key, str):
                    continue
                if not needed.key and own.key and isinstance(own.key, str):
                    self.doubts.append(f"{index} may run over only the first entries")
                message = (
                    f"a range does not fit: {index or 'a subscript'} needs {needed} entries of "
                    f"{{}}, which has {own}"
                )
                if own.key == needed.key and isinstance(own.key, str):
                    raise ClashError(
                        message.format(array.args[0] if array.function == "symbol" else "it")
                    )
                if clash := self.lengths.join(axis, extent):
                    self.clashes.append(clash)
                    self.warn(message, Typed(array))
        for name, size in self._unranged:
            fact = self.around.latest("range", name)
            if fact and isinstance(root(size).key, int) and rational(fact.value[0]) == 1:
                taken = {root(a).key for shape in self.shapes.values() for a in shape}
                if (stated := self.length(fact.value[1])).key not in taken and stated.key:
                    self.lengths.join(size, stated)
