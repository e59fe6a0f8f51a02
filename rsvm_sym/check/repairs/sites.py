"""The places in a formula at which a slip can sit, and a change made there."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from rsvm_sym.atoms.norm import Norm
from rsvm_sym.check.repairs.parts import Amendment, Parts, with_parts
from rsvm_sym.claims.claim import Claim
from rsvm_sym.language.annotations import Annotated, Named
from rsvm_sym.language.arithmetic import Plus, Power, Times, split_coefficient
from rsvm_sym.language.conditions import Condition, Relation, Subgradient
from rsvm_sym.language.expression import ONE, ZERO, Constant, Expression
from rsvm_sym.language.linear import Dot, Reduction
from rsvm_sym.language.node import Node, distinct
from rsvm_sym.language.symbols import Index, Symbol
from rsvm_sym.language.uncertainty import WorstCase


class Site(NamedTuple):
    """The child positions in `path` lead through `lineage`, from a whole formula to a part."""

    place: str
    path: tuple[int, ...]
    lineage: tuple[Any, ...]

    @property
    def node(self) -> Any:
        return self.lineage[-1]

    @property
    def parent(self) -> Any:
        return self.lineage[-2] if self.path else None

    @property
    def is_term(self) -> bool:
        """Whether a factor here is not the same as one further out."""
        is_inner = isinstance(self.parent, Times | Dot | Reduction | Annotated)
        return is_number(self.node) and not (is_inner or self.is_subscripted or self.is_a_factor)

    @property
    def is_a_factor(self) -> bool:
        is_base = isinstance(self.parent, Power) and not isinstance(self.node, Plus)
        return is_base or isinstance(self.parent, Times)

    @property
    def is_subscripted(self) -> bool:
        return getattr(self.parent, "is_subscripted", False)


def is_number(node: Node) -> bool:
    return isinstance(node, Expression) and not node.may_be_infinite


def _open_children(node: Node) -> Sequence[int]:
    """The children to look into. Of a comparison, the side that is written out comes first."""
    if isinstance(node, Symbol | Subgradient):
        return ()
    if isinstance(node, Relation):
        own = [k for k in (1, 0) if not node.args[k].gradients] or [1, 0]
        return sorted(own, key=lambda k: any(s.role == "optimal" for s in node.args[k].symbols))
    has_one_operand = isinstance(node, Power | Norm | Reduction | Annotated | WorstCase)
    if has_one_operand or getattr(node, "is_subscripted", False):
        return (0,)
    parts = enumerate(node.args)
    return [
        k for k, a in parts if isinstance(a, Expression | Condition) and not isinstance(a, Index)
    ]


def _below(site: Site) -> Iterator[Site]:
    yield site
    for k in _open_children(site.node):
        yield from _below(Site(site.place, (*site.path, k), (*site.lineage, site.node.args[k])))


def groups(parts: Parts) -> list[list[Site]]:
    """Sites to change together: all copies of a part, since a slip is repeated, and each alone.

    A definition is changed wherever it is used, or not at all.
    """
    copies: dict[Node, list[Site]] = {}
    for place, root in parts.items():
        for site in _below(Site(place, (), (root,))):
            copies.setdefault(site.node, []).append(site)
    found = []
    for alike in copies.values():
        alone = [[s] for s in alike if not any(isinstance(n, Named) for n in s.lineage[:-1])]
        found += alone + [alike] * (alone != [alike])
    return found


def is_a_change(group: Sequence[Site], new: Node) -> bool:
    """Whether `new` differs, and fits each site. A 0 drops only a term, and a 1 only a factor."""
    is_alike = len({type(site.parent) for site in group}) == 1
    return new != group[0].node and (is_alike or new not in (ZERO, ONE))


def _with(node: Any, changes: dict[tuple[int, ...], Node]) -> Any:
    if not changes or () in changes:
        return changes.get((), node)
    inner = (
        _with(child, {path[1:]: new for path, new in changes.items() if path[0] == k})
        for k, child in enumerate(node.args)
    )
    return node.rebuild(list(inner))


def _quoted(site: Site, new: Node, is_clear: Callable[[Node], bool]) -> tuple[Any, Any]:
    """The smallest whole term around the site that `is_clear`, before and after the change."""
    depth = len(site.path)
    while depth:
        above = Site(site.place, site.path[:depth], site.lineage[: depth + 1])
        is_whole = not (above.is_subscripted or isinstance(above.parent, Times | Power))
        if is_whole and not isinstance(above.node, Constant) and is_clear(above.node):
            break
        depth -= 1
    old, new = site.lineage[depth], _with(site.lineage[depth], {site.path[depth:]: new})
    are_negative = all(is_number(e) and split_coefficient(e)[0] < 0 for e in (old, new))
    return (-old, -new) if are_negative else (old, new)


def _copies_in(node: Node, part: Node) -> int:
    return 1 if node == part else sum(_copies_in(child, part) for child in node.args)


def changed(claim: Claim, group: Sequence[Site], kind: str, new: Node) -> Amendment:
    """The claim with `new` at each site of the group."""
    roots = {site.place: site.lineage[0] for site in group}
    parts = {
        place: _with(root, {site.path: new for site in group if site.place == place})
        for place, root in roots.items()
    }
    first = group[0]
    if len(group) == 1:
        quotes = [_quoted(first, new, lambda part: _copies_in(first.lineage[0], part) == 1)]
    else:
        quotes = list(distinct(_quoted(site, new, lambda _: True) for site in group))
        kind += ", throughout"
    old, new = quotes[0] if len(quotes) == 1 else (first.node, new)
    kept = None if new == ZERO and isinstance(first.parent, Plus) else new
    return Amendment(with_parts(claim, parts), kind, old, kept, " and ".join(roots))
