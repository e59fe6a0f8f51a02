"""A claim's category is shown, and counted, in each report."""

import json
from dataclasses import replace

import pytest

import rsvm_sym as rs
from rsvm_sym.errors import ModelError
from rsvm_sym.report.formats import json_report
from rsvm_sym.report.terminal import print_run
from rsvm_sym.report.webpage import html_report
from rsvm_sym.runner.plain_verdict import graded

COUNTS = "Refuted, by category: <b>sign (1); typo (2); no category (1)."


@pytest.fixture(scope="module")
def sorted_run(run):
    proved, _, slip, _ = run.findings
    slips = [
        replace(slip, id=f"slip{number}", data={**slip.data, "category": category})
        for number, category in enumerate(["typo", "<b>sign", None, "typo"])
    ]
    return replace(run, findings=(proved, *slips))


def test_a_category_is_text_and_changes_no_verdict():
    t = rs.data("t")
    assert rs.check(rs.holds(t**2 >= 0, category="typo"), examples=5).status == "proved"
    with pytest.raises(ModelError, match="category=3 must be a string"):
        rs.holds(t >= 0, category=3)


def test_a_claim_takes_its_category_into_the_report(run):
    claim = rs.holds(rs.data("t") >= 0, category="typo")
    finding = graded(run.findings[0], claim, rs.check(claim, examples=5), run.settings)
    (record,) = json.loads(json_report(replace(run, findings=(finding,))))["claims"]
    assert record["category"] == "typo"


def test_the_terminal_counts_them_just_above_the_summary(sorted_run, capsys):
    print_run(sorted_run)
    *evidence, counts, summary = capsys.readouterr().out.splitlines()
    assert counts == COUNTS
    assert summary.startswith("5 claims: 1 proved, 4 refuted.")
    assert sum("<b>sign" in line for line in evidence) == 2


def test_json_has_the_key_for_every_claim(sorted_run):
    claims = json.loads(json_report(sorted_run))["claims"]
    assert [claim["category"] for claim in claims] == [None, "typo", "<b>sign", None, "typo"]


def test_the_page_lists_each_category_under_its_own_heading(sorted_run):
    page = html_report(sorted_run)
    assert COUNTS.replace("<b>", "&lt;b&gt;") in page
    marks = ["slip2", "<h4>&lt;b&gt;sign (1)</h4>", "slip1", "<h4>typo (2)</h4>", "slip0", "slip3"]
    assert sorted(marks, key=page.index) == marks


def test_a_run_without_categories_does_not_mention_them(run, capsys):
    print_run(run)
    assert "category" not in capsys.readouterr().out + html_report(run)
