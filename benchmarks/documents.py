"""How much of other people's documents is read and decided, and how fast a long one is read.

`python -m benchmarks.documents --sources SOURCES.tsv --passages FOLDER` checks the passages that
a table lists. Its columns `item` and `dual` give a file in the folder, and whether its dual is
`right`, `adjusted` or `wrong`. With `--clones FOLDER` the passages are cut from git directories
at OWNER+NAME/repo, by the columns `repository`, `commit`, `path`, `lines` and `macros`.
`--comments FOLDER` holds files ITEM.rsvm. With no table, only the reading of 100 pages is timed.
"""

import argparse
import csv
import re
import shutil
import subprocess
import tempfile
import textwrap
import time
from collections import Counter
from pathlib import Path

from rsvm_sym.documents.checking import ruling
from rsvm_sym.documents.loading.macros import lexemes
from rsvm_sym.documents.reading import read_document
from rsvm_sym.runner.results import EXAMPLES_FOR_DOCUMENTS, TIMEOUT_FOR_DOCUMENTS, Settings

_DEFINITION = re.compile(r"\s*(\\global|\\long)*\\((re)?newcommand|DeclareMathOperator|def)\b")
_PAGE = r"""\section{Model %(page)d}
%(prose)s Let $A \in \R^{m \times n}$, $b \in \R^m$ and $\lambda > 0$. We solve
\begin{equation}\label{p%(page)d}
  \min_{x \in \R^n} \frac12 \norm{Ax - b}_2^2 + %(page)d \lambda \norm{x}_1
  \quad \text{s.t.} \quad \sum_{i=1}^n x_i = 1 .
\end{equation}
%(prose)s Its dual is
\begin{align}
  \max_{u, \nu} \quad & -\frac12 u^T u - b^T u - \nu \label{d%(page)d} \\
  \text{s.t.} \quad & \norm{A^T u + \nu \mathbf{1}}_\infty \le %(page)d \lambda .
\end{align}
%(prose)s
\[ \norm{x_{k+1} - x^*}^2 \le (1 - \gamma_{%(page)d}) \norm{x_k - x^*}^2 \]
"""


def long_document(pages: int) -> str:
    """About 3,000 characters a page, with a problem, its dual and 30 other formulas on each."""
    sentence = "The iterate $z_{%d}$ stays in the set, " + "as the argument before shows, " * 2
    parts = (
        _PAGE % {"page": page, "prose": "".join(sentence % (9 * page + k) for k in range(9))}
        for page in range(1, pages + 1)
    )
    return "\\newcommand{\\R}{\\mathbb{R}}\\newcommand{\\norm}[1]{\\|#1\\|}\n" + "".join(parts)


def _time_reading(folder: Path) -> None:
    seconds = {}
    for pages in (10, 10, 100):
        (path := folder / "long.tex").write_text(long_document(pages))
        start = time.process_time()
        document = read_document(path, path.name)
        seconds[pages] = time.process_time() - start
    start = time.process_time()
    lexemes(path.read_text(), "")
    cutting = time.process_time() - start
    print(
        f"100 pages, {len(document.assertions)} claims: read in {seconds[100]:.1f} s of CPU, which "
        f"is {seconds[100] / seconds[10]:.1f} times 10 pages and {seconds[100] / cutting:.0f} "
        "times cutting the text into tokens"
    )


def _cut(row: dict[str, str], clones: Path) -> str:
    def lines(path: str) -> list[str]:
        repository = clones / row["repository"].replace("/", "+") / "repo"
        command = ["git", "--git-dir", str(repository), "show", f"{row['commit']}:{path}"]
        return subprocess.run(
            command, capture_output=True, text=True, check=True
        ).stdout.splitlines()

    text = lines(row["path"])
    spans = [[int(end) for end in span.split("-")] for span in row["lines"].split(",")]
    body = "\n\n".join(textwrap.dedent("\n".join(text[first - 1 : last])) for first, last in spans)
    every = (line for path in filter(None, row["macros"].split(",")) for line in lines(path))
    macros = [x for x in every if _DEFINITION.match(x) and x.count("{") == x.count("}")]
    # On the first line, so that the passage keeps the numbers of its lines.
    return (
        "".join(re.sub(r"(?<!\\)%.*", "", macro) for macro in macros)
        + " " * bool(macros)
        + body
        + "\n"
    )


def _outcome(path: Path, is_a_pair: bool, settings: Settings) -> str:
    """For a pair, the verdict on its last dual. For single problems, whether all were read."""
    document = read_document(path, path.name)
    warned = ", warned" * bool(document.warnings)
    if not is_a_pair:
        return ("read" if document.problems and not document.unread else "unread") + warned
    duals = [(k, a) for k, a in document.assertions.items() if "dual" in a.says]
    if not duals:
        return "unread" + warned
    verdict = ruling(duals[-1][1], duals[-1][0], "", settings).verdict
    return verdict.status + warned


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--sources", "--passages", "--clones", "--comments"):
        parser.add_argument(option, type=Path)
    parser.add_argument("--examples", type=int, default=EXAMPLES_FOR_DOCUMENTS)
    parser.add_argument("-k", default="", help="only items that match this regular expression")
    arguments = parser.parse_args()
    if arguments.sources and not (arguments.passages or arguments.clones):
        parser.error("--sources needs --passages or --clones")
    settings = Settings(examples=arguments.examples, timeout=TIMEOUT_FOR_DOCUMENTS)
    with tempfile.TemporaryDirectory() as scratch:
        if not arguments.sources:
            _time_reading(Path(scratch))
            return
        counts = Counter[tuple[str, str]]()
        table = arguments.sources.read_text("utf-8").splitlines()
        for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
            if not re.search(arguments.k, row["item"]):
                continue
            path = Path(scratch, row["item"])
            if arguments.clones:
                path.write_text(_cut(row, arguments.clones), "utf-8")
            else:
                shutil.copy(arguments.passages / row["item"], path)
            if arguments.comments and (beside := arguments.comments / f"{path.name}.rsvm").exists():
                shutil.copy(beside, scratch)
            outcome = _outcome(path, bool(row["dual"]), settings)
            counts[row["dual"] or "single", outcome] += 1
            print(f"{row['item']:32} {row['dual'] or 'single':9} {outcome}", flush=True)
        for (label, outcome), count in sorted(counts.items()):
            print(f"{count:3} {label}: {outcome}")


if __name__ == "__main__":
    main()
