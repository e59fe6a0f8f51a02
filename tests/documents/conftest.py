import pytest

from rsvm_sym.documents.checking import ruling
from rsvm_sym.documents.reading import read_document
from rsvm_sym.runner.results import Settings


@pytest.fixture
def read(tmp_path):
    """Reads text as a document of this name."""

    def read(text, name="paper.tex"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_document(tmp_path / name, name)

    return read


@pytest.fixture
def rule(read):
    """The ruling on the last claim of a text."""

    def rule(text, name="paper.tex"):
        document = read(text, name)
        key, assertion = list(document.assertions.items())[-1]
        source = document.passages[assertion.places[-1]].text
        return ruling(assertion, key, source, Settings(examples=6, timeout=120))

    return rule
