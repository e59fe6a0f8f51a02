import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from rsvm_sym.check import grading
from rsvm_sym.cli import check, main
from rsvm_sym.errors import Error
from rsvm_sym.report.formats import json_report, junit_report, smt_files
from rsvm_sym.report.terminal import print_errors, print_run
from rsvm_sym.runner import worker
from rsvm_sym.runner.results import ClaimResult, ClaimSource, Run, Settings


def test_json_is_strict_and_keeps_exact_numbers_exact(run):
    report = json.loads(json_report(run), parse_constant=pytest.fail)
    slip = report["claims"][2]
    assert report["format"] == 1
    assert (slip["status"], slip["expected"], slip["ok"]) == ("refuted", "tested", False)
    assert slip["witness"] == {"v": ["2/3", "-1"]}
    assert slip["refutation"]["values"] == {"left side": "inf", "right side": 0.5}


def test_a_claim_that_was_never_graded_has_every_key(run):
    stopped = ClaimResult("stopped", run.findings[0].source, "tested")
    graded, bare = json.loads(json_report(replace(run, findings=(run.findings[0], stopped))))[
        "claims"
    ]
    assert list(graded) == list(bare)


def test_junit_fails_the_missed_claims_and_keeps_text_as_text(run):
    cases = ElementTree.fromstring(junit_report(run).encode()).iter("testcase")
    assert [(case.get("name"), case[0].tag) for case in cases] == [
        ('<b>&"', "system-out"),
        ("../up", "system-out"),
        ("slip", "failure"),
        ("open", "failure"),
        ("collection", "error"),
    ]


def test_exported_files_stay_in_their_folder_and_titles_stay_comments(run):
    files = smt_files(run)
    assert len(files) == 2
    for name, script in files.items():
        assert not set(name) & set('/<>&"') and not name.startswith(".")
        assert script.splitlines()[1:] == ["(assert false)", "(check-sat)"]


def test_the_terminal_obeys_no_escape_in_a_reason(run, capsys):
    print_run(run)
    output = capsys.readouterr().out
    assert "\x1b[2J" not in output
    assert "4 claims: 2 proved, 1 refuted, 1 unknown. 2 not as expected." in output


def test_an_error_of_the_grader_is_loud_and_never_a_pass(tmp_path, monkeypatch, capsys):
    def disagree(claim, **settings):
        raise Error("the proof and a test disagree")

    monkeypatch.setattr(grading, "grade", disagree)
    file = tmp_path / "a.py"
    file.write_text("import rsvm_sym as rs\nclaim = rs.holds(rs.data('t') >= 0)")
    *_, finding = worker.grading(
        ClaimResult("claim", ClaimSource(file, "a.py"), "tested"), Settings()
    )
    run = Run(Settings(), (finding,))
    print_errors(run)
    assert not finding.ok
    assert "ERROR in the claim claim: the proof and a test disagree" in capsys.readouterr().err
    assert ElementTree.fromstring(junit_report(run).encode()).find(".//error") is not None


def test_an_export_removes_its_claims_old_scripts_and_nothing_else(tmp_path, monkeypatch):
    def export(**counts):
        source = ClaimSource(tmp_path / "a.py", "a.py")
        findings = [
            ClaimResult(name, source, "proved", obligations=(("title", "(check-sat)"),) * count)
            for name, count in counts.items()
        ]
        monkeypatch.setattr(check, "check_paths", lambda *_, **__: Run(Settings(), tuple(findings)))
        main(["check", "--export", str(tmp_path)])

    export(**{"refuted": 1, "shorter": 2, "unchecked": 1, "a[0]": 1, "twin": 1, "TWIN": 0})
    ours = (tmp_path / "refuted.001.smt2").read_text()
    others = {"refuted.002.smt2": "; by hand", "refuted.001.copy.smt2": ours, "b.001.smt2": ours}
    for name, text in others.items():
        (tmp_path / name).write_text(text)
    export(**{"refuted": 0, "shorter": 1, "a[0]": 0, "twin": 0})
    left = {path.name for path in tmp_path.iterdir()}
    assert left == {"shorter.001.smt2", "unchecked.001.smt2", *others}


def test_junit_has_the_attributes_that_readers_take_for_granted(run):
    for element in ElementTree.fromstring(junit_report(run).encode()).iter():
        if element.tag.startswith("test"):
            assert float(element.get("time")) == 0
        elif element.tag != "system-out":
            assert element.get("type") and element.get("message")
