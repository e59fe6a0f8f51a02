"""Which symbols are variables, where the author does not list them all."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from rsvm_sym.documents.meaning.facts import Surroundings
from rsvm_sym.documents.meaning.statements import Resolved
from rsvm_sym.documents.parsing.syntax import Syntax, UnreadError, stem

# The letters that variables are given, the likeliest first.
_CUSTOM = (*"xwX", "beta", "theta", "z", "alpha", *"uyZYSv", "nu", "lam", "mu", *"tsW", "xi", "p")
_PRODUCTS = ("times", "infix", "inner", "div", "solidus")


@dataclass
class Roles:
    """`unsure` are those data that may be variables, and those variables that may be data."""

    variables: list[str] = field(default_factory=list)
    guessed: list[str] = field(default_factory=list)
    unsure: list[str] = field(default_factory=list)


def _multiplied(problem: Resolved) -> set[frozenset[str]]:
    products = (part for tree in problem.trees for part in tree.walk() if part.op in _PRODUCTS)
    return {
        frozenset((a, b))
        for product in products
        for a in product.args[0].names("ref")
        for b in product.args[-1].names("ref")
    }


def _is_a_bound(name: str, problem: Resolved) -> bool:
    """Whether it occurs just once, as a term of a constraint."""

    def terms(tree: Syntax) -> list[str]:
        if tree.op in ("row", "chain", "add", "neg"):
            return [name for arg in tree.args for name in terms(arg)]
        return [tree.text] * (tree.op == "ref")

    uses = [p for tree in problem.trees for p in tree.walk() if p.op == "ref" and p.text == name]
    return len(uses) == 1 and any(name in terms(row) for row in problem.rows)


def roles_in(
    problem: Resolved,
    around: Surroundings,
    other: Collection[str] | None = None,
    inherited: Sequence[str] = (),
    is_dual: bool = False,
) -> Roles:
    """`other` holds the symbols of the problem that this one is compared with, if there is one.

    A symbol that multiplies a variable is data. One that only this problem has is a variable if
    something speaks for that, and in a dual always.
    """
    names, products = problem.names, _multiplied(problem)
    roles = Roles([name for name in problem.listed if name in names])
    is_listed, is_whole = bool(problem.listed), len(roles.variables) == len(problem.listed)
    sure = problem.signed | {name for name in names if around.near("variable", name)}
    sure |= set(inherited)
    in_objective, in_rows = (
        problem.objective.names("ref"),
        {n for r in problem.rows for n in r.names("ref")},
    )

    def likelihood(name: str) -> tuple[bool, bool, int]:
        custom = _CUSTOM.index(stem(name)) if stem(name) in _CUSTOM else len(_CUSTOM)
        is_own = other is None or name not in other or name in inherited
        return not is_own, name not in sure, custom

    ordered = sorted(names, key=likelihood)
    # With no list, the likeliest symbol of the objective is a variable, whatever else is.
    seed = [name for name in ordered if name in in_objective][: 1 - is_listed]
    for name in () if problem.is_list_complete else dict.fromkeys(seed + ordered):
        if name in roles.variables or any({name, v} in products for v in roles.variables):
            continue
        is_own = other is not None and name not in other
        is_offset, is_bound = stem(name) == "b" or name.endswith("_0"), _is_a_bound(name, problem)
        if name in seed:
            is_variable = True
        elif other is not None and not is_own and name not in inherited:
            is_variable = False
            roles.unsure += [name] * (not is_listed and (name in sure or name in _CUSTOM[:3]))
        elif name in sure:
            is_variable = True
        elif is_dual:
            is_variable = True
            roles.unsure += [name] * (is_listed or is_bound)
        elif not is_own or not (name in in_rows or is_offset):
            # The t of an epigraph.
            is_variable = stem(name) == "t" and name in in_rows and name in in_objective
            is_variable = is_variable and not is_listed
        else:
            may_be_left_out = (is_offset and is_whole) or not is_listed
            is_variable = may_be_left_out and name in in_rows and not is_bound
            roles.unsure.append(name)
        if is_variable:
            roles.variables.append(name)
            roles.guessed.append(name)
    if not roles.variables:
        raise UnreadError("nothing shows what its variables are. Name them in a comment: over x")
    return roles
