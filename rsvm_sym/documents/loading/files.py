"""The files of a document: the one that is named, those that it includes, and its comments."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from rsvm_sym.documents.loading.macros import Expander, Lexeme, joined, lexemes
from rsvm_sym.documents.loading.markup import from_markdown, from_notebook, from_rst
from rsvm_sym.documents.loading.passages import Passage, passages
from rsvm_sym.errors import DataError, LimitError
from rsvm_sym.runner.results import Remark

MOST_CHARACTERS = 5_000_000
# Most of a notebook is its output, which is not read.
LARGEST_FILE = 50_000_000
MOST_INCLUSIONS = 500


@dataclass
class Loaded:
    """The passages of a document, and warnings of what could not be included."""

    passages: list[Passage] = field(default_factory=list)
    warnings: list[Remark] = field(default_factory=list)


def _text_of(path: Path) -> str:
    try:
        if not path.is_file():
            raise DataError(f"{path.name} is not a file. Name a document.")
        if path.stat().st_size > LARGEST_FILE:
            raise LimitError(f"{path.name} has more than {LARGEST_FILE:,} bytes. Split it.")
        content = path.read_bytes()
    except OSError as error:
        raise DataError(f"cannot read {path.name}: {error.strerror}.") from None
    # Accents in an older encoding stand in prose, where nothing depends on them.
    text = content.decode(json.detect_encoding(content), errors="replace")
    if "\0" in text:
        raise DataError(f"{path.name} is not text. Save it as UTF-8.")
    return re.sub("\r\n?", "\n", text)


class _Files:
    def __init__(self, main: Path, shown: str, loaded: Loaded) -> None:
        self.main, self.shown, self.loaded = main, shown, loaded
        self.chains: dict[str, tuple[Path, ...]] = {shown: (main.resolve(),)}
        self.characters = self.inclusions = 0

    def tokens(self, path: Path, shown: str) -> list[Lexeme]:
        text, lines, suffix = _text_of(path), list[int](), path.suffix.lower()
        if suffix == ".ipynb":
            text, lines = from_notebook(text)
        self.characters += len(text)
        if self.characters > MOST_CHARACTERS:
            raise LimitError(f"it has more than {MOST_CHARACTERS:,} characters. Split it.")
        rewrite = {".md": from_markdown, ".rst": from_rst}.get(suffix, str)
        return lexemes(rewrite(text), shown, lines)

    def include(self, command: Lexeme, names: str) -> list[Lexeme]:
        if command.text != r"\usepackage":
            return self._included(command, names, (".tex", ""))
        found = (self._included(command, name.strip(), (".sty",)) for name in names.split(","))
        return [token for tokens in found for token in tokens]

    def _included(self, command: Lexeme, name: str, suffixes: tuple[str, ...]) -> list[Lexeme]:
        chain = self.chains.get(command.path, (self.main,))
        places = [f / (name + s) for f in (self.main.parent, chain[-1].parent) for s in suffixes]
        path = next(filter(os.path.isfile, places), None)
        is_package = command.text == r"\usepackage"
        if path is None and not is_package:
            message = f"{name} is not there, so its macros and declarations are not known"
            if all(warning.message != message for warning in self.loaded.warnings):
                self.loaded.warnings.append(Remark(command.path, command.line, message))
        if path is None or (is_package and any(path.resolve() in c for c in self.chains.values())):
            return []
        if path.resolve() in chain:
            raise DataError(
                f"{command.path}:{command.line} includes {name}, which leads back to it. Remove "
                "one of the inclusions."
            )
        self.inclusions += 1
        if self.inclusions > MOST_INCLUSIONS:
            raise LimitError(f"it includes more than {MOST_INCLUSIONS} files. Check its parts.")
        relative = Path(self.shown).parent / os.path.relpath(path, self.main.parent)
        shown = Path(os.path.normpath(relative)).as_posix()
        self.chains[shown] = (*chain, path.resolve())
        return self.tokens(path, shown)


def load_document(path: Path, shown: str) -> Loaded:
    """Read a document. Reports call it `shown`."""
    loaded = Loaded()
    files = _Files(path, shown, loaded)
    expander = Expander(files.include if path.suffix.lower() == ".tex" else None)
    loaded.passages = passages(expander.expanded(files.tokens(path, shown)))
    beside = path.with_name(path.name + ".rsvm")
    for number, line in enumerate(_text_of(beside).split("\n") if beside.exists() else (), 1):
        if line.strip() and not line.lstrip().startswith(("%", "#")):
            _insert(line, Remark(shown + ".rsvm", number, ""), loaded.passages, shown)
    found = loaded.passages
    for at, passage in enumerate(found):
        if passage.kind == "comment" and "\\" in passage.text:
            text = joined(list(expander.expanded(lexemes(passage.text, passage.path))))
            found[at] = Passage("comment", text, passage.path, passage.line)
    return loaded


def _insert(line: str, origin: Remark, found: list[Passage], shown: str) -> None:
    """Put the comment of a line `LABEL: comment` before the display that it names."""
    name, _, text = line.strip().partition(": ")
    at = next((k for k, passage in enumerate(found) if is_named(passage, name, shown)), None)
    if at is None or not text.strip():
        raise DataError(
            f"{origin.path}:{origin.line} names no formula. Start each line with a label or a "
            "line number, a colon and a space, as in `svm: C > 0`."
        )
    found.insert(at, Passage("comment", text.strip(), origin.path, origin.line))


def is_named(passage: Passage, name: str, shown: str) -> bool:
    """Whether this is the formula with that label, or on that LINE or FILE:LINE."""
    file, _, number = name.rpartition(":")
    if name in passage.labels or not re.fullmatch("[0-9]{1,9}", number):
        return name in passage.labels
    is_there = ("/" + passage.path).endswith("/" + (file or shown))
    return is_there and passage.line <= int(number) <= passage.last_line
