"""The report as one HTML page, with no script, which fetches nothing."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from html import escape
from importlib.resources import files

from rsvm_sym.report.graph import dependency_graph
from rsvm_sym.report.summary import (
    MEANINGS,
    category,
    category_counts,
    claim_in_words,
    expectation,
    printable,
    remark_lines,
    summary,
)
from rsvm_sym.runner.results import ClaimResult, Run

_GROUPS = {
    "What does not hold": ("refuted",),
    "What is not settled": ("unknown",),
    "What holds": ("proved", "certified", "tested"),
}
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def _badge(finding: ClaimResult) -> str:
    badge = f'<span class="badge {finding.status}">{finding.status}</span>'
    return badge if finding.ok else f'{badge} <b class="missed">{expectation(finding)}</b>'


def _place(finding: ClaimResult) -> str:
    return escape(
        " · ".join(filter(None, [category(finding), finding.place, finding.source.shown]))
    )


def _section(title: str, content: str, level: int = 2) -> str:
    return f"<h{level}>{title}</h{level}>\n{content}\n" if content else ""


def _list(items: Iterable[str], kind: str = "") -> str:
    listed = "\n".join(f"<li>{item}</li>" for item in items)
    return f'<ul class="{kind}">{listed}</ul>' if listed else ""


def _scrolling(content: str) -> str:
    return f'<div class="scroll" tabindex="0">{content}</div>' if content else ""


def _entry(number: int, finding: ClaimResult) -> str:
    return (
        f'<span>{_badge(finding)}</span><span><a href="#claim-{number}">'
        f"{escape(claim_in_words(finding) or finding.id)}</a> "
        f"<small>{escape(finding.place or '')} <code>{escape(finding.id)}</code></small></span>"
    )


def _by_category(numbered: Iterable[tuple[int, ClaimResult]]) -> str:
    """The claims with no category, then each category under a heading with its count."""
    entries = defaultdict(list)
    for number, finding in numbered:
        entries[category(finding)].append(_entry(number, finding))
    return _list(entries.pop("", []), "overview") + "".join(
        _section(f"{escape(name)} ({len(listed)})", _list(listed, "overview"), 4)
        for name, listed in sorted(entries.items())
    )


def _overview(run: Run) -> str:
    faults = (f"<code>{escape(f.path)}</code>: {escape(f.message)}" for f in run.faults)
    sections = [_section("What could not be checked", _list(faults, "faults"))]
    remarks = map(escape, remark_lines(run.warnings, run.unread))
    sections.append(_section("Warnings, and what was not read", _list(remarks, "faults")))
    missed_first = sorted(enumerate(run.findings, 1), key=lambda pair: pair[1].ok)
    for title, statuses in _GROUPS.items():
        chosen = ((number, f) for number, f in missed_first if f.status in statuses)
        sections.append(_section(title, _by_category(chosen)))
    return "".join(sections)


def _evidence(finding: ClaimResult) -> str:
    entries = []
    for label, lines in finding.evidence.items():
        if label not in ("lemmas", "oracles"):
            text = escape("\n".join(lines))
            verbatim = label in ("witness", "marks", "there", "replay", "correction")
            entries.append(f"<dt>{label}</dt><dd>{f'<pre>{text}</pre>' if verbatim else text}</dd>")
    return f"<dl>{''.join(entries)}</dl>" if entries else ""


def _claim(number: int, finding: ClaimResult, anchors: Mapping[str, str]) -> str:
    lemmas = _list(
        f'<a href="#{anchors[name]}">{escape(name)}</a>: {escape(statement)}'
        for name, statement in finding.foundations.items()
    )
    proof = _scrolling(finding.argument.html)
    return "".join(
        [
            f'<article id="claim-{number}">',
            f"<h3><code>{escape(finding.id)}</code> {_badge(finding)}</h3>",
            f"<p>{escape(finding.says or '')} <small>{_place(finding)}</small></p>",
            _section("Statement", _scrolling(finding.statement.html), 4),
            _section("Verdict", f"<p>{escape(finding.reason)}</p>{_evidence(finding)}", 4),
            _section("Side conditions", _scrolling(finding.conditions.html), 4),
            _section("Rests on", lemmas, 4),
            f"<details><summary>Proof</summary>{proof}</details>" if proof else "",
            "</article>\n",
        ]
    )


def html_report(run: Run) -> str:
    """What holds and what does not, then the graph of dependencies, then each claim in full."""
    lemmas = {name: text for finding in run.findings for name, text in finding.foundations.items()}
    anchors = {name: f"lemma-{number}" for number, name in enumerate(lemmas, 1)}
    graph = _scrolling(dependency_graph(run.findings, anchors)) if lemmas else ""
    stated = _list(f'<b id="{anchors[k]}">{escape(k)}</b>: {escape(v)}' for k, v in lemmas.items())
    claims = "".join(_claim(number, f, anchors) for number, f in enumerate(run.findings, 1))
    key = (f'<span><span class="badge {k}">{k}</span></span>{v}' for k, v in MEANINGS.items())
    style = files(__package__).joinpath("webpage.css").read_text(encoding="utf-8")
    settings = run.settings
    return printable(f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<link rel="icon" href="data:,">
<title>Checked claims</title>
<style>{style}</style>
</head>
<body>
<h1>Checked claims</h1>
<p>{escape(" ".join([summary(run), *category_counts(run)]))}
<small>Made by <code>rsvm check --seed {settings.seed} --examples {settings.examples}\
{" --reference" * settings.reference}</code></small></p>
{_overview(run)}
{_section("What the verdicts mean", _list(key, "overview"))}
{_section("What the proofs rest on", graph + stated)}
{_section("Each claim", claims)}
</body>
</html>
""")
