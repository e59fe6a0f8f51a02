"""Markdown, notebooks and reStructuredText, rewritten as LaTeX with the same lines."""

import json
import re

from markdown_it import MarkdownIt

from rsvm_sym.errors import DataError

_BLOCKS = MarkdownIt("commonmark").disable(["inline", "code", "html_block", "reference"])
_WITHIN_A_PARAGRAPH = r"(?:(?!\n[ \t]*\n).)"
_MARKDOWN = re.compile(
    r"<!--(?P<comment>.*?)(?:-->|\Z)"
    r"|\\\$"
    r"|\$\$(?P<dollars>(?:(?!\$\$).)+)\$\$(?:[ \t]*(?:\{#(?P<id>[\w:.-]+)\}|"
    r"\((?P<tag>[\w:-]+)\)(?=[ \t]*$)))?"
    r"|(?P<environment>\\begin\{(?P<name>[a-zA-Z]+\*?)\}.{0,9999}?\\end\{(?P=name)\})"
    r"|\\{1,2}\[(?P<brackets>.{1,9999}?)\\{1,2}\]"
    rf"|\\{{1,2}}\((?P<round>{_WITHIN_A_PARAGRAPH}{{1,999}}?)\\{{1,2}}\)"
    r"|(?:\{math\}|\$)`(?P<role>[^`]+)`\$?"
    r"|\{eq\}`(?P<reference>[^`]+)`|\\(?:eq)?ref\{(?P<latex_reference>[^{}]*)\}"
    r"|``(?P<ticks>[^`]+)``|`[^`\n]*`|\]\([^()\s]*\)"
    rf"|\$(?P<inline>(?:(?!\$|<!--){_WITHIN_A_PARAGRAPH})+)\$(?!\d)"
    r"|(?P<special>[\\%${}])",
    re.DOTALL | re.MULTILINE,
)
_RST_ROLE = re.compile(r":(math|eq):`([^`]+)`|``[^`]+``|[\\%${}]")
_RST_DIRECTIVE = re.compile(r"(\s*(?:[-*] +)*)\.\. +(math::|rsvm:|[\w-]+::|)(.*)")
_RST_HIDDEN = ("", "code::", "code-block::", "sourcecode::", "parsed-literal::", "raw::")


def _blank(text: str) -> str:
    """Nothing but its lines, which end no paragraph."""
    return " " + "%\n" * text.count("\n")


def _heading(title: str) -> str:
    return rf"\section{{}}{title}\par "


def _comment(text: str) -> str:
    return "% " + " ".join(text.split()) + "\0" + _blank(text)


def _unescaped(formula: str) -> str:
    """Without the backslashes that keep Markdown from reading marks in a formula."""
    if r"\\}" in formula:
        formula = formula.replace(r"\\{", r"\{").replace(r"\\}", r"\}")
    formula = re.sub(r"(?<!\\)\\([_*])", r"\1", formula)
    formula = formula.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return re.sub(r"(?<!\\)%[^\n]*", "", formula)


def _display(formula: str, label: str | None = None) -> str:
    return rf"\[{formula} " + (rf"\label{{{label}}}" if label else "") + r"\]"


def from_markdown(text: str) -> str:
    """Formulas keep their place, code is dropped, and prose loses what LaTeX would obey."""
    lines = [re.sub(r"^(?: {0,3}>)+", "", line) for line in text.split("\n")]
    underlined, has_math_fences = set(), False
    for block in _BLOCKS.parse("\n".join(lines)):
        first, end = block.map or (0, 0)
        if block.type == "heading_open" and "$$" not in "".join(lines[first : end + 1]):
            underlined |= {end - 2} if block.markup in "=-" else set()
        elif block.type == "fence" and block.info.strip() in ("math", "{math}"):
            has_math_fences |= block.info.strip() == "math"
            inside = (re.sub(r"^\s*:label:\s*(\S+)", r"\\label{\1}", x) for x in lines[first:end])
            lines[first:end] = [x.replace("$$", "") for x in inside]
            lines[first] = lines[end - 1] = "$$"
        elif block.type == "fence":
            lines[first:end] = [""] * (end - first)
    for number, line in enumerate(lines):
        if number in underlined or re.match(r" {0,3}#{1,6}\s", line):
            lines[number] = "\1" + line.lstrip("# ") + "\2"
    text = "\n".join(lines)

    def rewritten(match: re.Match[str]) -> str:
        if (comment := match["comment"]) and comment.strip().startswith("rsvm:"):
            return _comment(comment)
        if formula := match["dollars"]:
            before = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
            after = text[match.end() : match.end() + 40].partition("\n")[0]
            # Kramdown writes an inline formula between double dollars too.
            if "\n" in formula or not re.search(r"\w", before + after):
                return _display(_unescaped(formula), match["id"] or match["tag"])
        if display := match["environment"] or match["brackets"]:
            return _display(_unescaped(display))
        formula = formula or match["inline"] or match["round"] or match["role"]
        if formula := formula or (has_math_fences and match["ticks"]):
            return rf"\({_unescaped(formula)} \)"
        if label := match["reference"] or match["latex_reference"]:
            return rf"\ref{{{label}}}"
        return _blank(match[0])

    return re.sub("\1([^\2]*)\2", lambda m: _heading(m[1]), _MARKDOWN.sub(rewritten, text))


def from_notebook(text: str) -> tuple[str, list[int]]:
    """The Markdown cells, and for each of their lines the line of the file that holds it."""
    try:
        cells = [c for c in json.loads(text)["cells"] if c["cell_type"] == "markdown"]
        sources = ["".join(cell["source"]) for cell in cells]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise DataError("it is not a notebook of format 4. Save it again from Jupyter.") from None
    parts, numbers, offset, number = [], [], 0, 1
    for source in sources:
        source = source.replace("\r", "")
        parts.append(from_markdown(source) + "\n")
        for line in [*source.split("\n"), ""]:
            spellings = (json.dumps(line, ensure_ascii=only)[1:-1] for only in (False, True))
            found = next((k for s in spellings if (k := text.find(s, offset)) >= 0), offset)
            number, offset = number + text.count("\n", offset, found), found
            numbers.append(number)
    return "\n".join(parts), numbers or [1]


def from_rst(text: str) -> str:
    """The same for reStructuredText, as docutils and Sphinx write formulas."""
    lines, parts, prose, at = text.expandtabs().split("\n"), [], list[str](), 0

    def role(match: re.Match[str]) -> str:
        if match[1] == "eq":
            return rf"\ref{{{match[2]}}}"
        return rf"\({match[2]} \)" if match[1] else _blank(match[0])

    def flush() -> None:
        if prose:
            parts.append(_RST_ROLE.sub(role, "\n".join(prose)))
            prose.clear()

    while at < len(lines):
        line, end = lines[at], at + 1
        directive = _RST_DIRECTIVE.fullmatch(line)
        if directive and directive[2] in ("math::", "rsvm:", *_RST_HIDDEN):
            while end < len(lines) and not lines[end][: len(directive[1]) + 1].strip():
                end += 1
            flush()
            parts.append(_directive(directive[2], "\n".join([directive[3], *lines[at + 1 : end]])))
        elif re.fullmatch(r"([=~^\"'#*+-])\1{2,}\s*", line) and prose and prose[-1].strip():
            title = _RST_ROLE.sub(role, prose.pop())
            flush()
            parts.append(_heading(title) + "\n")
        else:
            prose.append(line)
        at = end
    flush()
    return "\n".join(parts)


def _directive(name: str, body: str) -> str:
    if name == "rsvm:":
        return _comment("rsvm: " + body)
    if name != "math::":
        return _blank(body)
    label = re.search(r"^ *:(?:label|name): *(\S+)", body, re.MULTILINE)
    body = re.sub(r"(?m)^ *:[a-z-]+:.*$", "", body)
    return _display(re.sub(r"\n *(?=\n)", r"\n\\\\", body), label[1] if label else None)
