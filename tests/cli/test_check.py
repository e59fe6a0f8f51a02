import json
import os
import signal
import subprocess
import sys
import time
from fractions import Fraction
from xml.etree import ElementTree

import pytest

from rsvm_sym.cli import main
from rsvm_sym.report.formats import LATEX_HEADING

RSVM = [sys.executable, "-c", "import sys; from rsvm_sym.cli import main; sys.exit(main())"]
HEAD = "import rsvm_sym as rs\ns, t = rs.data('s'), rs.data('t')\n"
CLAIMS = """
print("noise from the file")
true = rs.holds(s**2 + t**2 >= 2 * s * t, expect="proved", says="[bold]AM-GM", place="p. 3")
slip = rs.identity((s + t) ** 2, s**2 + t**2, expect="refuted")
missed = rs.holds(t**2 >= t)
"""
# A function that notes its process and then never returns, nor lets go of the GIL.
HANGS = """
import ctypes, os, pathlib
def hang(t):
    pathlib.Path(__file__).with_name("pid").write_text(str(os.getpid()))
    while True:
        ctypes.PyDLL(None).sleep(1000)
hangs = rs.holds(rs.Atom(name="f", value=hang, derivative=lambda t: 1)(t) >= 0)
"""
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and libc")


def rsvm_check(folder, *arguments, **environment):
    command = [*RSVM, "check", "--examples", "20", *arguments]
    env = os.environ | {"PYTHONIOENCODING": "utf-8"} | environment
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", env=env)


def by_id(path):
    return {claim["id"]: claim for claim in json.loads(path.read_text())["claims"]}


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("claims")
    (folder / "good.py").write_text(HEAD + CLAIMS)
    (folder / "broken.py").write_text(HEAD + "rs.norm(t)")
    (folder / "proofs.tex").write_text(LATEX_HEADING + "An earlier report.")
    (folder / "dies.py").write_text("import os\nos._exit(7)")
    (folder / "twin.py").write_text(HEAD + "true = rs.holds(t >= t)")
    return folder


@pytest.fixture(scope="module")
def whole_run(folder):
    outputs = ["--json", "a.json", "--junit", "a.xml", "--html", "site", "--export", "smt"]
    outputs += ["--latex", "proofs.tex"]
    return rsvm_check(folder, ".", "--jobs", "2", "--explain", *outputs)


def test_broken_files_hide_no_verdict(folder, whole_run):
    assert whole_run.returncode == 2
    assert "broken.py: line 3: rs.norm takes a vector" in whole_run.stderr
    assert "dies.py: its process ended without an answer (exit status 7)" in whole_run.stderr
    assert "twin.py: its claim 'true' was not checked" in whole_run.stderr
    assert "Traceback" not in whole_run.stderr
    verdicts = {name: (c["status"], c["ok"]) for name, c in by_id(folder / "a.json").items()}
    assert verdicts == {
        "true": ("proved", True),
        "slip": ("refuted", True),
        "missed": ("refuted", False),
    }


def test_the_terminal_shows_words_evidence_and_proofs(whole_run):
    for expected in (
        "[bold]AM-GM",
        "p. 3",
        "witness",
        "MISSED: expected tested",
        "The kernel checked",
    ):
        assert expected in whole_run.stdout
    assert "noise" not in whole_run.stdout


def test_the_witness_in_the_json_breaks_the_claim(folder, whole_run):
    t = Fraction(by_id(folder / "a.json")["missed"]["witness"]["t"])
    assert t**2 < t


def test_every_report_is_written(folder, whole_run):
    import z3

    suite = ElementTree.parse(folder / "a.xml").find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["6", "1", "3"]
    assert "AM-GM" in (folder / "site/index.html").read_text(encoding="utf-8")
    lemmas = (folder / "proofs.tex").read_text()
    assert lemmas.count(r"\begin{lemma}") == lemmas.count(r"\begin{proof}") == 1
    assert "slip is refuted" in lemmas and "An earlier report" not in lemmas
    scripts = sorted((folder / "smt").glob("true.*.smt2"))
    assert scripts
    for script in scripts:
        solver = z3.Solver()
        solver.from_file(str(script))
        assert solver.check() == z3.unsat


def test_a_verdict_depends_on_neither_jobs_nor_company(folder, whole_run):
    arguments = ["good.py", "-k", "MISS", "--jobs", "1", "--json", "b.json"]
    assert rsvm_check(folder, *arguments, PYTHONIOENCODING="ascii").returncode == 1
    assert by_id(folder / "b.json") == {"missed": by_id(folder / "a.json")["missed"]}


def test_an_expected_refutation_passes_and_its_replay_runs(folder):
    result = rsvm_check(folder, "good.py", "-k", "slip", "--reference", "--json", "c.json")
    assert result.returncode == 0
    replay = by_id(folder / "c.json")["slip"]["refutation"]["replay"]
    assert replay in result.stdout
    subprocess.run([sys.executable, "-c", replay], cwd=folder, check=True)


@posix_only
def test_a_claim_that_hangs_in_c_is_stopped_and_the_others_go_on(tmp_path):
    (tmp_path / "a.py").write_text(HEAD + HANGS + "after = rs.holds(t > 0, expect='refuted')")
    result = rsvm_check(tmp_path, "a.py", "--timeout", "5", "--json", "a.json")
    hangs, after = by_id(tmp_path / "a.json").values()
    assert (result.returncode, hangs["status"], after["status"]) == (1, "unknown", "refuted")
    assert "time limit of 5 s" in hangs["reason"]
    assert not is_running(int((tmp_path / "pid").read_text()))


@posix_only
@pytest.mark.parametrize(("stop", "jobs"), [(signal.SIGINT, "2"), (signal.SIGTERM, "1")])
def test_an_interrupt_leaves_no_process(tmp_path, stop, jobs):
    (tmp_path / "a.py").write_text(HEAD + "more = rs.holds(t >= t)" * (jobs == "2") + HANGS)
    process = subprocess.Popen(
        [*RSVM, "check", "a.py", "--jobs", jobs],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        # A shell's background jobs, CI among them, inherit a SIGINT that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    note = tmp_path / "pid"
    while process.poll() is None and not (note.exists() and note.read_text()):
        time.sleep(0.05)
    process.send_signal(stop)
    # Every worker holds this pipe, so it closes only when the last has gone.
    assert process.communicate(timeout=120)[1] == b"rsvm: interrupted\n"
    assert process.returncode == 130
    assert not is_running(int(note.read_text()))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.py"], "missing.py: does not exist"),
        (["notes.txt"], "notes.txt: is not a Python file"),
        (["empty"], "empty: makes no claims"),
        (["a.py", "-k", "other"], "-k other: matches no claim"),
        (["--examples", "0"], "at least 1"),
        (["--timeout", "nan"], "seconds above 0"),
        (["--jobs", "0"], "at least 1"),
        (["--json", "a.py"], "is Python"),
        (["--json", "empty"], "needs a file"),
        (["--html", "notes.txt"], "needs a folder"),
        (["--latex", "paper.tex"], "would overwrite the document"),
        (["--latex", "out", "--json", "out"], "--json and --latex both name"),
    ],
)
def test_bad_usage_is_explained(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.txt").touch()
    (tmp_path / "paper.tex").write_text("My paper.")
    (tmp_path / "a.py").write_text(HEAD + "claim = rs.holds(t >= t)")
    assert main(["check", *arguments]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("command", [["check", "--examples", "3", "--explain"], ["derive"]])
def test_formulas_are_printed_in_an_encoding_that_lacks_their_letters(tmp_path, command):
    text = "lam = rs.data('lam')\nprint(lam)\nc = rs.holds(lam**2 >= 0)\n"
    (tmp_path / "a.py").write_text(HEAD + text + "p = rs.minimize((rs.variable('x') - lam) ** 2)")
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*RSVM, *command, "a.py"], cwd=tmp_path, capture_output=True, env=env)
    assert done.returncode == 0
    assert rb"\u03bb" in done.stderr and rb"\u03bb" in done.stdout
