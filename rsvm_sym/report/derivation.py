"""The derivations of problems, as text or as a LaTeX document."""

import textwrap
from collections.abc import Callable, Iterator, Mapping

from rsvm_sym.api.problem import Problem
from rsvm_sym.errors import Error
from rsvm_sym.language.printing.latex import LATEX
from rsvm_sym.language.printing.notation import TEXT, Notation
from rsvm_sym.language.printing.page import Printable, tabulate

_PREAMBLE = r"""\documentclass[fleqn]{article}
\usepackage{amsmath}
\usepackage[a4paper, landscape, margin=1.5cm]{geometry}
\allowdisplaybreaks
\begin{document}"""


def _derived(problem: Problem, notation: Notation) -> Iterator[tuple[str, str]]:
    """Each heading, with its formulas or the reason that there are none."""
    steps: dict[str, Callable[[], Printable]] = {"Problem": lambda: problem.program}
    if any(symbol.role == "uncertain" for symbol in problem.program.symbols):
        steps["Robust counterpart"] = lambda: problem.counterpart().program
    steps |= {
        "Lagrangian": problem.lagrangian,
        "KKT system": problem.kkt,
        "Dual": lambda: problem.dual().program,
    }
    for heading, step in steps.items():
        try:
            yield heading, tabulate(step(), notation)
        except Error as error:
            lines = textwrap.wrap(f"Not derived: {error}", 96, break_long_words=False)
            yield heading, notation.table([("", notation.words(line), "") for line in lines])


def derivations_text(problems: Mapping[str, Problem]) -> Iterator[str]:
    """Paragraphs, each made when it is asked for."""
    for name, problem in problems.items():
        yield f"{name}\n{'=' * len(name)}\n"
        for heading, formulas in _derived(problem, TEXT):
            yield f"{heading}\n{textwrap.indent(formulas, '  ')}\n"


def derivations_latex(problems: Mapping[str, Problem]) -> Iterator[str]:
    """The parts of a whole document, whose displays need only amsmath."""
    yield _PREAMBLE
    for name, problem in problems.items():
        yield f"\n\\section*{{${LATEX.words(name)}$}}"
        for heading, formulas in _derived(problem, LATEX):
            # Unlike aligned, alignat* can run over the end of a page.
            rows = formulas.removeprefix(r"\begin{aligned}").removesuffix(r"\end{aligned}")
            yield f"\\subsection*{{{heading}}}\n\\begin{{alignat*}}{{2}}{rows}\\end{{alignat*}}"
    yield r"\end{document}"
