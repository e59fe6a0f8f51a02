"""A tree as a script that uses the public API. Running that script is how the claim is built."""

import math
from fractions import Fraction
from typing import Any

from benchmarks.claim_fuzzer.symbols import INDICES, SYMBOLS
from benchmarks.claim_fuzzer.trees import PROBLEMS, Case, Tree

_INFIX = ("+", "-", "*", "/", "**", "@", "&", "|", "<=", ">=", "<", ">", ">>", "<<")
# Operators and methods of the first child, which must therefore be the toolkit's own object.
_METHODS = {
    "negative": "-{0}",
    "~": "~{0}",
    "abs": "abs({0})",
    "transpose": "{0}.T",
    "subs": "{0}.subs({1})",
    "dual": "{0}.dual()",
    "counterpart": "{0}.counterpart()",
    "kkt": "{0}.kkt()",
    "value": "{0}.optimum().value",
    "at": "{0}.optimum().at({1})",
}
_BRACKETS = {
    "list": "[{}]",
    "tuple": "({})",
    "dict": "{{{}}}",
    "f": "f({})",
    "smooth": "smooth({})",
    "slope": "smooth.grad({})",
    "cosh": "cosh({})",
    "define": 'rs.define("tau", {})',
}
_OPTIONS = ("nonneg", "positive", "at_least", "at_most", "above", "below", "values")
_OPTIONS += ("symmetric", "psd", "pd")
_DEFINITIONS = {
    "f": 'f = rs.convex_function("f", n)',
    "smooth": 'smooth = rs.convex_function("smooth", n, smooth=c + r, strongly_convex=r)',
    "hull": 'hull = rs.convex_set("hull", n)',
    "cosh": 'import numpy as np\ncosh = rs.Atom(name="cosh", value=np.cosh, curvature="convex", '
    "derivative=lambda t: (rs.exp(t) - rs.exp(-t)) / 2)",
}


def script(case: Case) -> str:
    """Python that sets `claim`."""
    writer = _Writer(case)
    claim = writer.text(case.claim)
    lines = [*_declarations(case), *writer.lines, f"claim = {claim}"]
    imports = ["from fractions import Fraction"] if "Fraction(" in "".join(lines) else []
    return "\n".join([*imports, "import rsvm_sym as rs", *lines])


def build(case: Case) -> Any:
    """The toolkit's claim."""
    namespace: dict[str, Any] = {}
    exec(script(case), namespace)
    return namespace["claim"]


def _declarations(case: Case) -> list[str]:
    names, lines = case.claim.names, []
    for size in sorted(names & {"m", "n"}):
        fixed = case.fixed.get(size)
        lines.append(f"{size} = {fixed}" if fixed else f'({size},) = rs.dims("{size}")')
    for index in sorted(names & INDICES.keys()):
        lines.append(f'{index} = rs.index("{index.split("_")[0]}", {INDICES[index]})')
    for name, symbol in SYMBOLS.items():
        if name in names and symbol.maker:
            declared = [f"{o}={getattr(symbol, o)}" for o in _OPTIONS if getattr(symbol, o)]
            declared += [symbol.classes] if symbol.classes else []
            arguments = ", ".join([f'"{name}"', *symbol.shape, *declared])
            lines.append(f"{name} = rs.{symbol.maker}({arguments})")
    return [*lines, *(line for name, line in _DEFINITIONS.items() if name in names)]


def _number(value: Fraction | float) -> str:
    if value == math.inf:
        return "rs.inf"
    if value.denominator == 1:
        return str(value)
    is_decimal = Fraction(repr(float(value))) == value
    return repr(float(value)) if is_decimal else repr(value)


class _Writer:
    """Writes a tree as one expression, after `lines` that name its problems and perturbations."""

    def __init__(self, case: Case) -> None:
        self.fixed = case.fixed
        self.lines: list[str] = []
        self.named: dict[Tree, str] = {}

    def text(self, tree: Tree) -> str:
        op, args = tree.op, tree.args
        match op:
            case "number":
                return _number(tree.label)
            case "negative" if args[0].op == "number":
                return _number(-args[0].label)
            case "name":
                return tree.label
            case ":":
                return ":".join(str(end or "") for end in tree.label)
            case "text":
                return f'"{tree.label}"'
            case "keyword":
                return f"{tree.label}={self.text(args[0])}"
            case "pair":
                return f"{self.text(args[0])}: {self.text(args[1])}"
            case "entry":
                return f"{self.symbolic(args[0])}[{self.listed(args[1:])}]"
            case "optimum":
                return f'{self.text(args[0])}.optimum()["{args[1].label}"]'
            case "uncertain":
                label = ("e", "d", "D")[len(args) - 1]
                head = ", ".join([f'"{label}"', *map(self.text, args[1:])])
                return self.name(tree, label, f"rs.uncertain({head}, within={self.text(args[0])})")
        if op in PROBLEMS:
            return self.name(tree, "p", f"rs.{op}({self.listed(args)})")
        if op in _INFIX:
            left = self.symbolic(args[0]) if self.is_plain(args[1]) else self.operand(args[0])
            return f"{left} {op} {self.operand(args[1])}"
        if op in _METHODS:
            return _METHODS[op].format(self.symbolic(args[0]), *map(self.text, args[1:]))
        return _BRACKETS.get(op, f"rs.{op}({{}})").format(self.listed(args))

    def listed(self, trees: tuple[Tree, ...]) -> str:
        return ", ".join(map(self.text, trees))

    def operand(self, tree: Tree) -> str:
        text = self.text(tree)
        return f"({text})" if tree.op in _INFIX or text[0] in "-~" else text

    def is_plain(self, tree: Tree) -> bool:
        """Whether Python takes it for a number or a list of its own."""
        if tree.op == "negative":
            return tree.args[0].op == "number"
        return tree.op in ("number", "list") or (tree.op == "name" and tree.label in self.fixed)

    def symbolic(self, tree: Tree) -> str:
        # A stack over no index is its body, as an expression: Python would round 1 / 3 itself.
        return f"rs.stack({self.text(tree)})" if self.is_plain(tree) else self.operand(tree)

    def name(self, tree: Tree, label: str, text: str) -> str:
        if tree not in self.named:
            self.named[tree] = f"{label}{len(self.named) + 1}"
            self.lines.append(f"{self.named[tree]} = {text}")
        return self.named[tree]
