"""`rsvm check`, `rsvm read` and `rsvm derive` on documents."""

import json
import re
from pathlib import Path

import pytest

import rsvm_sym as rs
from rsvm_sym.cli import main

ROOT = Path(__file__).parents[2]
PAPER = r"""\[ \min_x c^T x \text{ s.t. } Ax \ge b \label{lp} \]
Its dual is
\[ \max_{y \ge 0} b^T y \text{ s.t. } A^T y = c \label{lp-dual} \]
\[ \min_{z, t} \|z - a\|^2 \]
\[ \min_x \phi(x) \]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("paper.tex").write_text(PAPER)


def test_check_reports_lines_warnings_and_what_was_not_read(capsys):
    assert main(["check", "paper.tex", "--examples", "5", "--json", "out.json"]) == 0
    report, printed = json.loads(Path("out.json").read_text()), capsys.readouterr().out
    (claim,) = report["claims"]
    assert [claim[key] for key in ("id", "file", "line", "status")] == [
        "lp-dual",
        "paper.tex",
        3,
        "proved",
    ]
    assert [(r["path"], r["line"]) for r in report["warnings"] + report["unread"]] == [
        ("paper.tex", 4),
        ("paper.tex", 5),
    ]
    assert "paper.tex:3: proved: lp-dual" in printed
    assert printed.rstrip().endswith("1 warning. 1 not read.")


def test_a_commented_claim_that_is_not_read_fails(capsys):
    Path("paper.tex").write_text("% rsvm: holds\n\\[ \\int x \\ge 0 \\]")
    assert main(["check", "paper.tex"]) == 1
    assert "paper.tex:2: error: this claim is not read" in capsys.readouterr().out


def test_a_folder_yields_no_documents(capsys):
    assert main(["check", "."]) == 2
    assert "makes no claims" in capsys.readouterr().err


def test_the_readme_finds_its_slip(capsys):
    blocks = dict(
        reversed(
            re.findall(
                r"^```(\w+)\n(.*?)^```$", (ROOT / "README.md").read_text("utf-8"), re.M | re.S
            )
        )
    )
    Path("lasso.tex").write_text(blocks["latex"])
    assert main(["check", "lasso.tex"]) == 1
    assert blocks["text"] in capsys.readouterr().out


def test_read_writes_a_claim_file(capsys):
    assert main(["read", "paper.tex"]) == 0
    assert "Read 3 problems and 1 claim. 1 not read." in capsys.readouterr().out
    assert main(["read", "paper.tex", "--python", "claims.py"]) == 0
    assert rs.check(rs.load_claim("lp-dual", "claims.py"), examples=5).status == "proved"


def test_a_label_stays_text_in_the_claim_file():
    Path("paper.tex").write_text(PAPER.replace("lp-dual", "a'] = 1/0; b['\""))
    assert main(["read", "paper.tex", "--python", "claims.py"]) == 0
    assert isinstance(rs.load_claim("a'] = 1/0; b['\"", "claims.py"), rs.Claim)


def test_derive_takes_a_document(capsys):
    assert main(["derive", "paper.tex", "-k", "lp"]) == 0
    assert "maximize    ⟨μ₁, b⟩" in capsys.readouterr().out
