"""The rank of each symbol: all choices that fit the formulas, the most customary first."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from rsvm_sym.documents.meaning.facts import Surroundings
from rsvm_sym.documents.meaning.rules import MisfitError, Rules, Typed
from rsvm_sym.documents.meaning.sizes import Length
from rsvm_sym.documents.parsing.syntax import Syntax, stem

OVERRULING = 6.0


class Kind(NamedTuple):
    """A rank, whether a vector is a row, and the number 0 or 1 if it is that."""

    rank: int
    is_row: bool = False
    numeral: int | None = None


class Ranking(NamedTuple):
    cost: float
    kinds: Mapping[str, Kind]


def without_units(dims: Sequence[Syntax]) -> list[Syntax]:
    return [size for size in dims if size.text != "1"]


def customary(name: str, uses: Sequence[Syntax], around: Surroundings) -> dict[Kind, float]:
    """The cost of each kind that a symbol may have. A declaration beats a custom."""
    most, least = max(len(use.args) for use in uses), min(len(use.args) for use in uses)
    letter = stem(name)
    if letter.isupper() or (len(letter) > 1 and letter[0].isupper()):
        costs = [1.2, 1.6, 0.0] if not most else [0.4, 0.6, 0.0]
        costs[0] = 0.2 if letter in ("C", "L", "T", "R", "M") else costs[0]
    elif len(letter) > 1:
        costs = [0.1, 0.0 if not most else 0.4, 2.5]
    else:
        costs = [0.4, 0.0, 2.5] if not most else [0.0, 0.4, 2.5]
    if most > 1 or most > least:
        costs = [0.0, 1.5, 3.0]
    if any(bold in uses[0].written for bold in ("bf", "bold", r"\bm", r"\vec")) and most == least:
        costs[0] += 1.5 if not most else 0.5
    options = {Kind(most + rank): cost for rank, cost in enumerate(costs) if most + rank < 4}
    for kind, cost in list(options.items()):
        if kind.rank - least == 1 or kind.rank - most == 1:
            options[kind._replace(is_row=True)] = cost + 1.1
    if fact := around.latest("shape", name):
        count, dims = fact.value
        is_row = len(dims) == 2 and dims[0].text == "1"
        rank = count + len(without_units(dims))
        penalty = OVERRULING if around.is_near(fact) else 1.5
        if not (fact.is_comment and around.is_near(fact)):
            options = {kind: cost + penalty for kind, cost in options.items()}
        else:
            options = {}
        # ℝ^{n×1} is mostly a column, and ℝ¹ a number unless a comment says so.
        options[Kind(count + len(dims))] = -0.1 if fact.is_comment and len(dims) == 1 else 0.2
        options = {kind: cost for kind, cost in options.items() if kind.rank >= most}
        if rank >= most:
            options |= {
                Kind(rank, not is_row): 3.5 if around.is_near(fact) and not most else 1.1,
                Kind(rank, is_row): 0.0,
            }
    return options


@cache
def _outcome(op: str, text: str, kinds: tuple[Kind, ...]) -> tuple[Kind, float] | str:
    """The kind of the result and its cost, or why there is none."""
    rules = Rules()
    operands = [
        Typed(
            kind if kind.numeral is None else kind.numeral,
            (Length(1),) * kind.rank,
            kind.is_row,
            kind.numeral is not None,
        )
        if kind.rank >= 0
        else Typed(None)
        for kind in kinds
    ]
    try:
        result = rules.apply(op, text, operands)
    except MisfitError as error:
        return str(error)
    numeral = (
        (int(text) if text in ("0", "1") and op == "num" else 2) if result.is_numeral else None
    )
    return Kind(-1 if op == "nothing" else result.rank, result.is_row, numeral), rules.cost


_State = tuple[float, dict[str, Kind], tuple[Kind, ...]]


class _Beam:
    """A beam of states: a cost, the kinds chosen so far, and a stack of the operands' kinds."""

    def __init__(self, options: Mapping[str, Mapping[Kind, float]]) -> None:
        self.options = options

    def after(self, tree: Syntax, states: list[_State]) -> list[_State]:
        if tree.op == "ref":
            return self._pruned(
                self._referred(tree, states), f"{tree.written} has too many subscripts"
            )
        operands = operands_of(tree)
        for operand in operands:
            states = self.after(operand, states)
        found, reason, count = [], "", len(operands)
        for cost, chosen, stack in states:
            below, kinds = stack[: len(stack) - count], stack[len(stack) - count :]
            outcome = self._own(tree, kinds) or _outcome(tree.op, tree.text, kinds)
            if isinstance(outcome, str):
                reason = reason or outcome
            else:
                found.append((cost + outcome[1], chosen, (*below, outcome[0])))
        return self._pruned(found, reason)

    def _own(self, tree: Syntax, kinds: tuple[Kind, ...]) -> tuple[Kind, float] | str | None:
        match tree.op:
            case "index" | "size":
                return Kind(0), 0
            case "abstract":
                return (Kind(0), 0) if kinds[0].rank == 1 else f"{tree.written} needs a vector"
            case "entry":
                left = kinds[0].rank - len(tree.args) + 1
                return (Kind(left), 2 * left) if left >= 0 else "a number has a subscript"
            case "over" if tree.text == "stack":
                return Kind(kinds[0].rank + 1), 0
            case "over":
                return kinds[0]._replace(numeral=None), kinds[0].rank * (tree.text != "sum")
            case "row":
                return Kind(0), 0
        return None

    def _referred(self, tree: Syntax, states: list[_State]) -> list[_State]:
        found, name = [], tree.text
        for cost, chosen, stack in states:
            for kind, more in ({chosen[name]: 0} if name in chosen else self.options[name]).items():
                left = kind.rank - len(tree.args)
                own = Kind(left, kind.is_row and left == 1)
                kinds = chosen if name in chosen else {**chosen, name: kind}
                found.append((cost + more, kinds, (*stack, own)))
        return found

    def _pruned(self, states: list[_State], reason: str) -> list[_State]:
        if not states:
            raise MisfitError(reason)
        if len(states) <= self.beam:
            return states
        states.sort(key=lambda state: state[0])
        return states[: self.beam]

    beam = 60


def operands_of(tree: Syntax) -> tuple[Syntax, ...]:
    """Those parts of a resolved tree that have a value."""
    return {"over": tree.args[1:], "entry": tree.args[:1], "row": tree.args[:1]}.get(
        tree.op, tree.args
    )


def rankings(trees: Sequence[Syntax], options: Mapping[str, Mapping[Kind, float]]) -> list[Ranking]:
    """The choices under which every tree has a meaning, the cheapest first."""
    search, failure = _Beam(options), None
    for search.beam in (40, 600):
        states: list[_State] = [(0.0, {}, ())]
        try:
            for tree in trees:
                states = [(cost, chosen, ()) for cost, chosen, _ in search.after(tree, states)]
        except MisfitError as error:
            failure = error
            continue
        found = sorted((Ranking(cost, kinds) for cost, kinds, _ in states), key=lambda r: r.cost)
        if found[0].cost < 2.4 or search.beam > 40:
            return found
    raise MisfitError(f"no shapes fit its symbols: {failure}")
