"""Each format gives the same reading, with its own lines. Input past a limit is refused."""

import json
import random

import pytest

import rsvm_sym as rs
from rsvm_sym.documents.reading import read_document
from rsvm_sym.errors import DataError, LimitError

PRIMAL, DUAL = (
    r"\min_x c^T x \text{ s.t. } Ax \ge b",
    r"\max_{y \ge 0} b^T y \text{ s.t. } A^T y = c",
)
SHAPE = r"A \in \mathbb{R}^{k \times d}"
MARKDOWN = (
    f"It costs $5, 10% off.\n<!-- rsvm: {SHAPE} -->\n$$\n{PRIMAL}\n$$\nIts dual is\n\n$${DUAL}$$\n"
)
FORMATS = {
    "a.tex": (
        f"% rsvm: {SHAPE}\n\\[ {PRIMAL} \\]\nIts dual % \\[ \\min_x x \\]\nis\n$${DUAL}$$",
        5,
    ),
    "a.md": (MARKDOWN, 8),
    "quoted.md": (f"Let $${SHAPE}$$.\n>$$\n>{PRIMAL}\n>$$\n\n## Dual\n> $${DUAL}$$", 7),
    "fenced.md": (
        f"Let ``{SHAPE}``.\n```math\n{PRIMAL}\n```\n```\n$$\\min_x x^2$$\n```\n"
        f"Dual:\n```math\n{DUAL}\n```",
        9,
    ),
    "a.rst": (
        f".. rsvm: {SHAPE}\n\n.. math::\n\n   {PRIMAL}\n\nDual\n----\n\n.. math:: {DUAL}\n",
        10,
    ),
}


def expected():
    k, d = rs.dims("k d")
    A, b, c, x = rs.data("A", k, d), rs.data("b", k), rs.data("c", d), rs.variable("x", d)
    return rs.minimize(rs.dot(c, x), mu_1=A @ x >= b).program


def assert_read(document, line):
    (assertion,) = document.assertions.values()
    assert assertion.readings[0].claim.primal.parts == expected().parts
    assert document.passages[assertion.places[-1]].line == line
    assert (len(document.problems), document.unread, document.warnings) == (2, [], [])


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")]
)
def test_each_format_reads_alike(tmp_path, name, encoding, ending):
    text, line = FORMATS[name]
    (tmp_path / name).write_bytes(text.replace("\n", ending).encode(encoding))
    assert_read(read_document(tmp_path / name, name), line)


def test_a_notebook_gives_the_lines_of_its_file(read):
    cells = [
        {"cell_type": "code", "source": ["print('$$\\min_x x^2$$')"]},
        {"cell_type": "markdown", "source": MARKDOWN.splitlines(keepends=True)},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    line = next(k for k, row in enumerate(text.split("\n"), 1) if "max_" in row)
    assert_read(read(text, "a.ipynb"), line)


def test_macros_come_from_included_files_and_packages(read, tmp_path):
    (tmp_path / "mine.sty").write_text(r"\newcommand{\ip}[3][T]{#2^#1 #3}\def\be{\[}\def\ee{\]}")
    (tmp_path / "part.tex").write_text(f"\n\nIts dual is \\be {DUAL} \\ee")
    document = read(
        r"\usepackage{amsmath,mine}\let\old\ge\renewcommand{\ge}{\old}"
        r"\iffalse \[ \min_z z \] \fi \begin{verbatim} $ \end{verbatim}"
        rf"Let ${SHAPE}$. \be \min_x \ip cx \text{{ s.t. }} Ax \ge b \ee \input{{part}}"
    )
    assert_read(document, 3)
    assert list(document.assertions) == ["part.tex:3"]


def test_comments_can_stand_beside_the_document(read, tmp_path):
    (tmp_path / "paper.tex.rsvm").write_text(f"# mine\nlp: {SHAPE}\n2: dual of lp\n")
    assert_read(read(f"\\[ {PRIMAL} \\label{{lp}} \\]\n\\[ {DUAL} \\]"), 2)
    (tmp_path / "paper.tex.rsvm").write_text("nowhere: skip\n")
    with pytest.raises(DataError, match=r"paper\.tex\.rsvm:1 names no formula"):
        read(f"\\[ {PRIMAL} \\]")


@pytest.mark.parametrize(
    "text", [r"\def\a{\a}\a", r"\def\a#1{#1#1}\a\a", r"\newcommand\a{x\b\b}\newcommand\b{\a}$\a$"]
)
def test_a_macro_that_never_ends_is_refused(read, text):
    with pytest.raises(LimitError, match="does not end"):
        read(text)


def test_files_that_include_each_other_are_refused(read, tmp_path):
    (tmp_path / "part.tex").write_text(r"\input{paper}")
    with pytest.raises(DataError, match=r"part\.tex:1 includes paper, which leads back"):
        read(r"\input part ")


def test_a_missing_file_is_a_warning_and_a_bad_one_an_error(read):
    assert "gone is not there" in read(r"\input{gone}").warnings[0].message
    with pytest.raises(DataError, match="not a notebook"):
        read("[1", "a.ipynb")


PARTS = r"""
\min_x \max_{y\ge0} \min \argmin_x \text{s.t.} \sum_i \sum_{i=1}^n \frac \sqrt \log \det \| | ( )
[ ] \{ \} { } ^ _ ^T _i _{i+1} ^{-1} ^2 ' , ; : . & \\ \quad \; = \le \succeq \in \R^n
\mathbb{S}^n_+ \R^{m\times2} x y A b f(x) L(x,y) \nabla \partial i=1,\dots,n \forall \dots 0 1 2.5
+ - / \cdot \langle \rangle \infty \mathbf \hat \begin{bmatrix} \end{bmatrix} \begin{cases}
\end{cases} \begin{array} \over \text{where} \underbrace \iff \label{p} $ % \def \newcommand
\mathbf{1} I e \odot
""".split()  # noqa: SIM905
SEEDS = [
    rf"\[ {PRIMAL} \label{{p}} \] The Lagrangian is \[ L(x,y) = c^T x + y^T (b - A x) \] so "
    rf"\[ \nabla_x L(x,y) = c - A^T y \] The dual is \[ {DUAL} \] where ${SHAPE}$.",
    r"\[ \min_{w,\xi} \frac12 \| w \|^2 + C \sum_{i=1}^n \xi_i \\ y_i w^T x_i \ge 1 - \xi_i , "
    r"i=1,\dots,n \] is equivalent to \[ \min_w \| w \|^2 / 2 + \sum_i \max ( 0 , x_i ^T w ) \]",
    "\\[ \\min_x \\| A x - b \\|^2 \\] The solution is \\[ x^* = A^{-1} b \\] \n"
    "%rsvm: holds ; a > 0 \n \\[ a^2 + | a | \\ge \\log ( a ) \\]",
]


def mutated(rng):
    words = rng.choice(SEEDS).split(" ")
    for _ in range(rng.choice((1, 1, 2, 3, 12))):
        at = rng.randrange(len(words))
        words[at : at + rng.choice((0, 1, 1))] = rng.choices(PARTS, k=rng.choice((0, 1, 1, 2, 5)))
    return " ".join(words)


def test_damaged_documents_raise_nothing_but_our_errors(read):
    rng, claims = random.Random(0), 0
    for _ in range(400):
        try:
            claims += len(read(mutated(rng), rng.choice(("a.tex", "a.tex", "a.md"))).assertions)
        except (DataError, LimitError):
            continue
    assert claims > 100


@pytest.mark.parametrize(
    "piece", ["(", "{", "-", r"\frac{", r"\sum_i ", r"\log ", "x^", r"\|", "x+"]
)
def test_deep_nesting_is_not_read(read, piece):
    document = read(rf"\[ \min_x {piece * 3000} x \]")
    assert len(document.unread) == 1
