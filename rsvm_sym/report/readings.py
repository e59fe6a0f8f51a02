"""What was read of a document: as text, and as a claim file."""

import textwrap
from collections.abc import Iterator

from rsvm_sym.claims.statement import Statement
from rsvm_sym.claims.verdict_text import counted
from rsvm_sym.documents.meaning.interpretation import Meaning
from rsvm_sym.documents.meaning.recipes import PythonWriter
from rsvm_sym.documents.reading import Document
from rsvm_sym.language.printing.notation import TEXT
from rsvm_sym.report.summary import remark_lines


def _entry(heading: str, formulas: str, meaning: Meaning, *more: tuple[str, str]) -> str:
    rows = [("assuming", text) for text in meaning.assumed] + list(more)
    lines = [formulas, *(f"{label} {text}" for label, text in rows if text)]
    return heading + "\n" + textwrap.indent("\n".join(lines), "  ")


def readings_text(document: Document) -> Iterator[str]:
    """A paragraph for each problem and each reading of a claim, then the remarks and the totals."""
    for name, read in document.problems.items():
        heading = f"{read.passage.path}:{read.passage.line}: problem {name}"
        own = {symbol.name for symbol in read.problem.program.symbols}
        shapes = (
            text
            for key, text in zip(read.meaning.spellings, read.meaning.declarations, strict=True)
            if key in own
        )
        yield _entry(heading, str(read.problem), read.meaning, ("where", ", ".join(shapes)))
    for name, assertion in document.assertions.items():
        passage, count = document.passages[assertion.places[-1]], len(assertion.readings)
        for number, reading in enumerate(assertion.readings, 1):
            heading = f"{passage.path}:{passage.line}: claim {name}: {assertion.says}"
            heading += f", {reading.gloss}" * bool(reading.gloss)
            heading += f" (reading {number} of {count})" * (count > 1)
            doubts = [("never refuted, since", text) for text in reading.doubts]
            if unread := assertion.not_understood:
                doubts.append(("refuted only for a sign or a number, since the text has", unread))
            statement = TEXT.table(Statement(reading.claim, TEXT, None).rows())
            yield _entry(
                heading,
                statement,
                reading.meaning,
                *doubts,
                ("not checked, since", reading.obstacle),
            )
    if remarks := remark_lines(document.warnings, document.unread):
        yield "\n".join(remarks)
    found = counted(len(document.problems), "problem"), counted(len(document.assertions), "claim")
    yield f"Read {found[0]} and {found[1]}. {len(document.unread)} not read."


def claim_file(document: Document) -> str:
    """Python for the likeliest reading of each claim. The document's text stays in strings."""
    lines = ['"""Written by `rsvm read --python`."""', "", "from fractions import Fraction", ""]
    lines += ["import rsvm_sym as rs", "", "problems, claims = {}, {}"]
    for name, read in document.problems.items():
        writer = PythonWriter()
        last = f"problems[{name!a}] = {writer.text(read.recipe)}"
        lines += ["", *writer.lines, last]
    for name, assertion in document.assertions.items():
        reading, passage = assertion.readings[0], document.passages[assertion.places[-1]]
        assert reading.recipe is not None
        about = {"name": name, "says": assertion.says, "place": f"{passage.path}:{passage.line}"}
        recipe = reading.recipe._replace(options=(*reading.recipe.options, *about.items()))
        writer = PythonWriter()
        last = f"claims[{name!a}] = {writer.text(recipe)}"
        notes = [f"Assuming that {text}." for text in reading.meaning.assumed]
        notes += [
            f"This may be a misreading: {text}."
            for text in (*reading.doubts, reading.obstacle)
            if text
        ]
        lines += ["", *("# " + " ".join(note.split()) for note in notes), *writer.lines, last]
    return "\n".join(lines) + "\n"
