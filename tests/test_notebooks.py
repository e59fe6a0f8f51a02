"""Each notebook runs from top to bottom, and its stored copy reads well without being run.

`python tests/test_notebooks.py [NOTEBOOK…]` stores fresh outputs.
"""

import json
import re
import shutil
import sys
from pathlib import Path

import matplotlib.font_manager  # noqa: F401  (builds the font cache, which a kernel would announce)
import nbformat
import pytest
from nbclient import NotebookClient

from rsvm_sym.files import write_atomically

ROOT = Path(__file__).resolve().parents[1]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
PUBLIC_MODULE = re.compile(r"rsvm_sym(\.estimators|\.models(\.robust|\.variance)?)?")

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def executed(path, folder):
    notebook = nbformat.read(path, as_version=4)
    options = {"timeout": 600, "record_timing": False, "coalesce_streams": True}
    return NotebookClient(notebook, resources={"metadata": {"path": folder}}, **options).execute()


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def outputs(notebook):
    return [output for cell in code_cells(notebook) for output in cell.outputs]


def texts(notebook):
    return [o.get("text") or o.data.get("text/plain", "") for o in outputs(notebook)]


def grades(notebook):
    pattern = r"^\W?(proved|certified|tested|refuted|unknown)\b"
    return re.findall(pattern, "\n".join(texts(notebook)), re.MULTILINE)


def pictures(notebook):
    return sum("image/png" in output.get("data", {}) for output in outputs(notebook))


@each_notebook
def test_it_runs_and_reaches_the_stored_verdicts(path, tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    (tmp_path / "notebooks").mkdir()
    for results in ROOT.glob("docs/results"):
        shutil.copytree(results, tmp_path / "docs/results")
    fresh, stored = executed(path, tmp_path / "notebooks"), nbformat.read(path, as_version=4)
    assert not [output for output in outputs(fresh) if output.get("name") == "stderr"]
    assert grades(fresh) == grades(stored) != []
    assert pictures(fresh) == pictures(stored) > 0


@each_notebook
def test_the_stored_copy_is_clean(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert not any("execution" in cell.metadata for cell in cells)
    assert not any(o.output_type == "error" or o.get("name") == "stderr" for o in outputs(notebook))
    assert not re.search(r"(?<![\w.)])/\w+/\w+/|0x[0-9a-f]{6}|Warning", json.dumps(texts(notebook)))
    assert any("text/latex" in output.get("data", {}) for output in outputs(notebook))
    assert path.stat().st_size < 300_000


@each_notebook
def test_it_uses_only_the_public_surface_and_links_to_what_exists(path):
    notebook = nbformat.read(path, as_version=4)
    code = "\n".join(cell.source for cell in code_cells(notebook))
    assert all(map(PUBLIC_MODULE.fullmatch, re.findall(r"rsvm_sym[\w.]*", code)))
    assert not re.search(r"\._\w|\.program\b", code)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    links = re.findall(r"\]\(([^)#]+)", prose)
    assert [link for link in links if not (path.parent / link).exists()] == []


def test_the_index_lists_every_notebook():
    index = (ROOT / "notebooks/README.md").read_text(encoding="utf-8")
    assert re.findall(r"\]\((\w+\.ipynb)\)", index) == [path.name for path in NOTEBOOKS] != []


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or NOTEBOOKS):
        notebook = executed(path, path.parent)
        notebook.metadata.language_info = {"name": "python"}
        write_atomically(path, nbformat.writes(notebook) + "\n")
