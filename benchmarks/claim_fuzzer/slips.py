"""Small errors in a claim. Most make a law false, some only on a thin set; some leave it true."""

import random
from collections.abc import Callable, Iterator

from benchmarks.claim_fuzzer.grammar import alternatives, expanded
from benchmarks.claim_fuzzer.trees import PROBLEMS, RELATIONS, Tree, name, number

# What may take the place of one side of a comparison.
_PLAIN = "2 * side; -side; side + 1; side - K; side / 2; side * 1.01"
_THIN = """
    side + Tiny; side - Tiny; side * (1 + Tiny); min(side, Big); max(side, -Big);
    side + cases((eq(X, 0), 1), 0); side - cases((eq(t, K), 1), 0); side + pos(t - Big);
    side - pos(Tiny - c); side + cases((eq(n, 1), 1), 0); side - pos(n - Size);
    side + cases((m > Size, 1), 0); side + cases((exists(y[i] > 0, i), 0), 1);
    side - cases((eq(v, 0), 1), 0); side + cases(((t > K) & (t < K + 0.001), 1), 0)
"""
_SWAPS = {
    "<=": ("<", "<", ">=", "eq"),
    ">=": (">", ">", "<=", "eq"),
    "<": (">",),
    ">": ("<",),
    ">>": ("<<", ">="),
    "<<": (">>", "<="),
    "lambda_max": ("lambda_min",),
    "lambda_min": ("lambda_max",),
    "+": ("-",),
    "-": ("+",),
    "max": ("min",),
    "min": ("max",),
    "abs": ("pos",),
    "pos": ("abs",),
    "&": ("|",),
    "|": ("&",),
    "forall": ("exists",),
    "exists": ("forall",),
}
# The reference relies on what the laws put inside these, such as convexity.
_SEALED = (*PROBLEMS, "worst_case", "support", "uncertain", "subgradient", "dict")

Rebuild = Callable[[Tree], Tree]


def without_slips(law: Tree) -> Tree:
    """The law as it is true."""
    return without_slips(law.args[0]) if law.op == "slip" else law.map(without_slips)


def with_written_slip(law: Tree, rng: random.Random) -> Tree:
    """The law with one of the errors that it lists, wherever that is listed."""
    site = rng.choice([node for node in law.walk() if node.op == "slip"])
    return without_slips(law.replace({site: rng.choice(site.args[1:])}))


def _sites(tree: Tree, rebuild: Rebuild) -> Iterator[tuple[Tree, Rebuild]]:
    """Each subtree, with the function that gives the whole claim with another in its place."""
    if tree.op in _SEALED:
        return
    yield tree, rebuild
    # A slip in a subscript would take it off its axis, which is refused.
    for place, arg in enumerate(tree.args[:1] if tree.op == "entry" else tree.args):

        def put(new: Tree, place: int = place) -> Tree:
            args = (*tree.args[:place], new, *tree.args[place + 1 :])
            return rebuild(Tree(tree.op, args, tree.label))

        yield from _sites(arg, put)


def _local_errors(node: Tree, rng: random.Random) -> Iterator[Tree]:
    if node.op in _SWAPS:
        yield Tree(rng.choice(_SWAPS[node.op]), node.args)
    if node.op == "implies":
        yield node.args[1]
    if "where" in node.keywords:
        yield Tree(node.op, node.operands)
    if node.op == "norm" and node.args[-1].op == "text":
        yield Tree("norm", (node.args[0], Tree("text", label=rng.choice(("fro", "nuc")))))
    elif node.op == "norm":
        yield Tree("norm", (node.args[0], number(rng.choice((1, 2, 3, float("inf"))))))
    if "given" in node.keywords:
        premises = list(node.keywords["given"].args)
        premises.pop(rng.randrange(len(premises)))
        kept = (Tree("keyword", (Tree("list", tuple(premises)),), "given"),) if premises else ()
        others = (arg for arg in node.args if arg.label != "given")
        yield Tree(node.op, (*others, *kept))


def _is_order(tree: Tree) -> bool:
    return tree.label == "q" or tree.op == "dual_exponent"


def with_random_slip(claim: Tree, rng: random.Random) -> Tree:
    """A changed operator, a dropped guard or premise, a wrong norm, or a side that is off."""
    sites = list(_sites(claim, lambda whole: whole))
    local = [put(error) for node, put in sites for error in _local_errors(node, rng)]
    comparisons = [
        (node, put)
        for node, put in sites
        if node.op in (*RELATIONS, "identity") and not any(map(_is_order, node.args))
    ]
    if not comparisons or (local and rng.random() < 0.35):
        return rng.choice(local) if local else claim
    node, put = comparisons[0] if rng.random() < 0.7 else rng.choice(comparisons)
    # A new symbol must not bring back a size that the claim replaces.
    error = rng.choice(
        alternatives(_THIN if rng.random() < 0.55 and not claim.resizings else _PLAIN)
    )
    place = rng.randrange(2)
    side = expanded(error, 0, rng).replace({name("side"): node.args[place]})
    return put(Tree(node.op, (*node.args[:place], side, *node.args[place + 1 :])))
