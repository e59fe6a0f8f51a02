"""One spelling for each thing: a formula as a flat list of tokens.

A symbol is a `Letter`. A word starts with @. Braces remain only around arguments. Of the layout
there remain a row's end, a cell's end, a wide space and a thin one.
"""

from __future__ import annotations

import re
import unicodedata
from typing import Any

from rsvm_sym.documents.parsing.syntax import UnreadError
from rsvm_sym.language.printing.notation import GREEK

DEEPEST_BRACES = 40
LONGEST_FORMULA = 20_000
ROW, CELL, WIDE, THIN = "\\\\", "&", "~", " "
LAYOUT = (ROW, CELL, WIDE, THIN)
RELATIONS = ("=", "<=", ">=", "<", ">", "!=", "<<", ">>", "≺", "≻", "∈", ":=")
_OF_NUMBERS = ("log", "ln", "exp", "sqrt", "abs", "sign", "sgn", "relu", "huber", "entropy")
FUNCTIONS = (*_OF_NUMBERS, "softplus", "logsumexp", "tr", "trace", "det", "logdet", "diag")
# Two functions, one applied to the other, that the language has as one.
COMPOSITIONS = {("log", "det"): "logdet", ("ln", "det"): "logdet"}
OF_SYMMETRIC_MATRICES = ("logdet", "lambda_max", "lambda_min")
LOGARITHMS = ("log", "logdet")
OPERATORS = ("@min", "@max", "@minimize", "@maximize", "@argmin", "@argmax")


class Letter(str):
    """The name of a symbol, with the LaTeX that it was written in."""

    written = ""


def _letter(name: str, written: str) -> Letter:
    made = Letter(name)
    made.written = written
    return made


def _table(**spellings: str) -> dict[str, str]:
    return {"\\" + name: token for token, names in spellings.items() for name in names.split()}


_SAME = _table(
    **{
        "<=": "le leq leqslant leqq",
        ">=": "ge geq geqslant geqq",
        "<": "lt",
        ">": "gt",
        "!=": "ne neq",
        "<<": "preceq preccurlyeq",
        ">>": "succeq succcurlyeq",
        "≺": "prec",
        "≻": "succ",
        "∈": "in",
        ":=": "coloneqq triangleq doteq equiv defeq eqdef",
        "…": "dots ldots cdots dotsc dotsb hdots",
        "‖": "| Vert lVert rVert parallel",
        "|": "vert lvert rvert",
        ":": "colon mid",
        "⟨": "langle",
        "⟩": "rangle",
        "[": "lbrack",
        "]": "rbrack",
        "\\{": "lbrace {",
        "\\}": "rbrace }",
        "*": "ast star",
        "'": "prime",
        "⊤": "top intercal",
        "·": "cdot",
        "•": "bullet",
        "×": "times",
        "⊙": "odot circ",
        "∞": "infty",
        "∇": "nabla",
        "∂": "partial",
        "∑": "sum",
        "→": "to rightarrow mapsto longrightarrow",
        "⇔": "iff Leftrightarrow Longleftrightarrow",
        "⇒": "implies Rightarrow Longrightarrow",
        "@for": "forall",
        "@and": "wedge land",
        ROW: "\\ cr newline",
        WIDE: "quad qquad hfill",
        THIN: ", ; : > enspace thinspace space",
    }
) | {"~": THIN, "\\ ": THIN, "\\\n": THIN, "−": "-", "–": "-", "≤": "<=", "≥": ">=", "≠": "!="}
_SAME |= {"⪰": ">>", "⪯": "<<", "∥": "‖", "⋅": "·", "∀": "@for", "′": "'", "’": "'", "⋯": "…"}
_SAME |= {"⩽": "<=", "⩾": ">=", "≽": ">>", "≼": "<<", "∗": "*", "⋆": "*"}
_SILENT = re.compile(
    r"\\(!|(no)?limits|(display|text|script)style|no(number|tag)|[bB]igg?[lrm]?|middle|relax"
    r"|allowbreak|hline|small|footnotesize|[lL]arge|normalsize|protect|xspace|qedhere|strut)$"
)
_HIDES_ITS_ARGUMENT = _table(x="phantom vphantom hphantom hspace vspace color label tag textcolor")
_SHOWS_ITS_ARGUMENT = _table(
    x="ensuremath mathop mathrel mathbin mathord boxed smash substack mathclap mathrlap mathllap "
    "lefteqn displaylines"
)
_TEXT = _table(x="text textrm textnormal textup textsf texttt textit textbf mbox hbox intertext")
_UPRIGHT = _table(x="mathrm mathsf mathit mathtt operatorname operatornamewithlimits")
_BOLD = _table(x="mathbf boldsymbol bm pmb vec overrightarrow bold mathbfit")
_DECORATIONS = _table(
    hat="hat widehat",
    tilde="tilde widetilde",
    bar="bar overline",
    under="underline",
    check="check",
    dot="dot",
    cal="mathcal mathscr",
    bb="mathbb mathbbm mathds Bbb",
)
_SWITCHES = {r"\bf": r"\mathbf", r"\rm": r"\mathrm", r"\cal": r"\mathcal", r"\sf": r"\mathsf"}
_GREEK = {f"\\{name}": name for name in (*GREEK, "ell")} | {r"\lambda": "lam", "ℓ": "ell"}
_GREEK |= {f"\\var{name}": f"var{name}" for name in ("phi", "theta", "rho", "sigma", "pi")}
_GREEK |= {letter: _GREEK[f"\\{name}"] for name, letter in GREEK.items()}
_GREEK |= {r"\varepsilon": "epsilon", "ϵ": "epsilon"}
# What packages and web pages define, and authors use without defining.
_USUAL = {
    r"\norm": ("‖", "‖"),
    r"\abs": ("|", "|"),
}
_PHRASES = [
    (r"(subject(ed)?|subj\.?|s\.?) ?to|such that|s ?\. ?t\b\.?|st\b\.?|sub\.? to", "@st"),
    (r"arg ?min(imi[sz]e)?", "@argmin"),
    (r"arg ?max(imi[sz]e)?", "@argmax"),
    (r"minimi[sz]e", "@minimize"),
    (r"maximi[sz]e", "@maximize"),
    (r"(min(imum)?|inf)\.?", "@min"),
    (r"(max(imum)?|sup)\.?", "@max"),
    (r"for (all|each|every|any)|for", "@for"),
    (r"w\. ?r\. ?t\.?|(with |over )?variables?|over", "@over"),
]
_PHRASE = re.compile(
    "|".join(rf"(?P<{token[1:]}>{pattern})(?![a-z])" for pattern, token in _PHRASES)
    + r"|(?P<word>[^\W\d]\w*)|\S",
    re.IGNORECASE,
)
_BARE_WORDS = {*FUNCTIONS, "min", "max", "inf", "sup", "argmin", "argmax", "arg", "st"}
_BARE_WORDS |= {"minimize", "maximize", "minimise", "maximise", "where", "and"}
_LEXEME = re.compile(
    r"\\(?:begin|end) ?\{[^{}]*\}|\\\\\*?(?:\[-?[\d.]+ ?[a-z]{2}\])?|\\[A-Za-z]+|\\.|:=|<=|>="
    r"|(?<![A-Za-z])(?:s\. ?t\.?|[sS]ubject(?:\\?[ ,;]|~)+to)|\.\.\.|[A-Za-z]+|\s+|.",
    re.DOTALL,
)
_MATRICES = ("matrix", "bmatrix", "pmatrix", "smallmatrix", "Bmatrix")
_Group = list[Any]


def normalised(latex: str) -> list[str]:
    """The tokens of a formula."""
    if len(latex) > LONGEST_FORMULA:
        raise UnreadError(f"it has more than {LONGEST_FORMULA:,} characters")
    latex = re.sub(r"\\(left|right) *(<|>)", lambda m: "⟨" if m[2] == "<" else "⟩", latex)
    latex = latex.replace("ᵀ", "^T").replace("ℝ", r"\mathbb{R}").replace("²", "^2")
    latex = re.sub(r"(\\\{\s*)(?:\\pm|±)\s*1(?=\s*(?:\\right)?\\\})", r"\1-1, 1", latex)
    stack: list[_Group] = [[]]
    for text in _LEXEME.findall(unicodedata.normalize("NFC", latex)):
        if text == "{":
            stack.append([])
        elif text == "}" and len(stack) > 1:
            stack[-2].append(stack.pop())
        else:
            stack[-1].append(text)
        if len(stack) > DEEPEST_BRACES:
            raise UnreadError(f"its braces are more than {DEEPEST_BRACES} deep")
    if len(stack) > 1:
        raise UnreadError("a brace is not closed")
    try:
        return _tidied(_Normaliser(stack[0]).tokens())
    except RecursionError:
        raise UnreadError("it is nested too deeply") from None


def _source(item: Any) -> str:
    return item if isinstance(item, str) else "{" + "".join(map(_source, item)) + "}"


def _words(text: str) -> list[str]:
    """Text as words. A single letter is a symbol, as in \\text{T}."""
    text, found = re.sub(r"\\[A-Za-z]+|\\.|[{}~]", " ", text), list[str]()
    for match in _PHRASE.finditer(" ".join(text.split())):
        word = match[0]
        if match.lastgroup not in ("word", None):
            found.append(f"@{match.lastgroup}")
        elif len(word) > 1:
            found.append("@" + word.lower())
        else:
            found.append(_letter(word, word) if word.isascii() and word.isalpha() else word)
    return found


class _Normaliser:
    def __init__(self, group: _Group) -> None:
        self.rest = group[::-1]
        self.environments: list[str] = []

    def tokens(self) -> list[str]:
        found: list[str] = []
        while self.rest:
            item = self.rest.pop()
            if item == r"\over":
                return [r"\frac", "{", *found, "}", "{", *self.tokens(), "}"]
            if isinstance(item, list):
                found += _Normaliser(item).tokens()
            elif item in _SWITCHES:
                self.rest = [self.rest[::-1], _SWITCHES[item]]
            else:
                found += self._token(item, found)
        return found

    def _takes(self, text: str) -> bool:
        while self.rest and isinstance(self.rest[-1], str) and self.rest[-1].isspace():
            self.rest.pop()
        return bool(self.rest) and self.rest[-1] == text and bool(self.rest.pop())

    def _raw(self) -> _Group:
        """The next argument, as it was written."""
        if self._takes("") or not self.rest:
            raise UnreadError("a command lacks its argument")
        item = self.rest.pop()
        if isinstance(item, list):
            return item
        if item.isalpha() and len(item) > 1:
            self.rest.append(item[1:])
            return [item[0]]
        takes_one = any(item in kind for kind in (_TEXT, _UPRIGHT, _BOLD, _DECORATIONS))
        return [item, self._raw()] if takes_one else [item]

    def _argument(self) -> list[str]:
        return _Normaliser(self._raw()).tokens()

    def _braced(self) -> list[str]:
        return ["{", *self._argument(), "}"]

    def _token(self, text: str, before: list[str]) -> list[str]:
        if text in _SAME:
            return [_SAME[text]]
        if text.isspace() or text == "$" or _SILENT.match(text):
            return []
        if text in _GREEK:
            return [_letter(_GREEK[text], text)]
        if text in ("^", "_"):
            return [text, *self._braced()]
        if text.startswith(ROW):
            return [ROW]
        if text[0] == "\\":
            return self._command(text, before)
        if text.lower() in _BARE_WORDS or text[:2] == "s." or text[1:7] == "ubject":
            return _words(text)
        if text.isascii() and text.isalpha():
            return [_letter(letter, letter) for letter in text]
        return ["…" if text == "..." else text]

    def _command(self, command: str, before: list[str]) -> list[str]:
        name = command[1:]
        if name in ("left", "right"):
            self._takes(".")
            return []
        if name.startswith(("begin", "end")) and "{" in name:
            return self._environment(name, before)
        if name in ("frac", "tfrac", "dfrac", "nicefrac", "cfrac"):
            return [r"\frac", *self._braced(), *self._braced()]
        if name == "sqrt":
            return ["@sqrt", "(", *self._argument(), ")"]
        if command in _USUAL:
            self._takes("*")
            return [_USUAL[command][0], *self._argument(), _USUAL[command][1]]
        if name in ("R", "RR", "rr", "Re", "reals", "Real", "real", "bbR", "bR"):
            return [_letter("R_bb", command)]
        if name.lower() in _BARE_WORDS:
            return _words(name)
        if command in _HIDES_ITS_ARGUMENT:
            self._takes("*")
            self._raw()
            return [WIDE] * (name in ("phantom", "hphantom", "hspace"))
        if command in _SHOWS_ITS_ARGUMENT:
            return self._argument()
        if name in ("underbrace", "overbrace"):
            shown = self._argument()
            if self._takes("_") or self._takes("^"):
                self._raw()
            return shown
        if name in ("underset", "overset", "stackrel"):
            script, shown = self._braced(), self._argument()
            if shown == ["="]:
                return shown
            return [*shown, "_" if name == "underset" else "^", *script]
        if command in _TEXT or command in _UPRIGHT or command in _BOLD:
            self._takes("*")
            return self._in_a_font(command, self._raw())
        if command in _DECORATIONS:
            return self._decorated(command)
        return [command]

    def _in_a_font(self, command: str, group: _Group) -> list[str]:
        text = _source(group)[1:-1]
        plain = re.sub(r"\\[,;! ]|[\s{}]", "", text)
        is_bold = command in _BOLD or command == r"\textbf"
        if command in _TEXT and not plain:
            return [WIDE]
        if command in _TEXT and not (is_bold and len(plain) == 1):
            parts = re.split(r"\$|\\[()]", text)
            return [t for k, p in enumerate(parts) for t in (normalised if k % 2 else _words)(p)]
        if re.fullmatch(r"[A-Za-z][A-Za-z0-9.:]+", plain):
            words = _words(text)
            if plain.lower() in _BARE_WORDS or words[0] in ("@st", "@for", *OPERATORS):
                return words
            if not is_bold:
                return [_letter(plain, f"{command}{{{plain}}}")] if plain.isalnum() else words
        tokens = _Normaliser(group).tokens()
        if not is_bold:
            return tokens
        return [
            _letter(t, f"{command}{{{t.written}}}") if isinstance(t, Letter) else t
            for t in (["@ones"] if tokens == ["1"] else tokens)
        ]

    def _decorated(self, command: str) -> list[str]:
        first, *rest = self._argument() or [""]
        if first == "1" and not rest and _DECORATIONS[command] == "bb":
            return ["@ones"]
        if not isinstance(first, Letter) or rest[:1] not in ([], ["_"]):
            return [command]
        return [_letter(f"{first}_{_DECORATIONS[command]}", f"{command}{{{first.written}}}"), *rest]

    def _environment(self, text: str, before: list[str]) -> list[str]:
        name = text[text.index("{") + 1 : -1].rstrip("*")
        if text.startswith("end"):
            return [self.environments.pop() if self.environments else ROW]
        if re.fullmatch("(arg)?m(in|ax)i[e!]?", name):
            return self._optidef(name)
        if name in ("array", "alignat", "alignedat", "subarray", "IEEEeqnarray", "empheq"):
            if self._takes("["):
                while self.rest and self.rest.pop() != "]":
                    pass
            self._raw()
        if name in _MATRICES or (name == "array" and before[-1:] in (["["], ["("])):
            opening, closing = "⟦", "⟧"
        elif name in ("cases", "dcases"):
            opening, closing = "⦃", "⦄"
        else:
            opening, closing = ROW, ROW
            if before[-1:] == ["\\{"]:
                before.pop()
        self.environments.append(closing)
        return [opening]

    def _optidef(self, name: str) -> list[str]:
        """A problem in the environments of the package optidef."""
        for opening, closing in ("||", "<>", "[]"):
            if self._takes(opening):
                while self.rest and self.rest.pop() != closing:
                    pass
        found = ["@min" if "min" in name else "@max", "_", *self._braced(), *self._argument()]
        self._raw(), self._raw()
        while self._takes(r"\addConstraint"):
            found += ["@st", *self._argument(), *self._argument()]
            if not self._takes("") and self.rest and isinstance(self.rest[-1], list):
                found += [",", *self._argument()]
        return found


def _tidied(tokens: list[str]) -> list[str]:
    """With the signs that are typed as two joined, and no full stops."""
    found: list[str] = []
    for at, token in enumerate(tokens):
        last = found[-1] if found else ""
        if token == "|" == last:
            found[-1] = "‖"
        elif last == "@arg" and token in ("@min", "@max"):
            found[-1] = "@arg" + token[1:]
        elif last == ":" and token == "=":
            found[-1] = ":="
        elif token == "." and not "".join(tokens[at + 1 : at + 2]).isdigit():
            found.append(WIDE)
        elif token != THIN or last not in ("@arg", THIN):
            found.append(token)
    return found
