"""ARFF files, through liac-arff, with the liberties that Weka allows in their headers."""

import re

import arff
import pandas as pd

from rsvm_sym.errors import DataError
from rsvm_sym.experiments.tables.text import tidy

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_VALUE, _COMMENT = re.compile(rf"{_QUOTED}|[^\s,]+"), re.compile(rf"({_QUOTED})|\s%.*")
_WEIGHT = re.compile(r"[,\s]\s?\{\s*[\d.eE+-]+\s*\}$")
_ATTRIBUTE = re.compile(r"""@attribute\s+('(?:\\.|[^'\\])*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.I)


def is_arff(text: str) -> bool:
    """Tell by the content, since the extension is often lost or wrong."""
    return re.search(r"^[ \t]*@attribute\s", text, re.IGNORECASE | re.MULTILINE) is not None


def read_cells(text: str, notes: list[str]) -> tuple[pd.DataFrame, dict[int, bool]]:
    """Return the cells as text, indexed by line, and whether each declared column is nominal."""
    lines = [line.strip() for line in text.split("\n")]
    start = next((n for n, line in enumerate(lines, 1) if line.lower().startswith("@data")), None)
    if start is None:
        raise DataError(
            "it declares ARFF attributes but has no @data line. Add one above the rows."
        )
    lines[:start] = map(_standard_declaration, lines[:start])
    width = sum(line.startswith("@attribute") for line in lines[:start])
    if any(_WEIGHT.search(line) for line in lines[start:] if "{" in line[1:]):
        notes.append("the weights of rows, such as {2}, are not used")
    lines[start:] = (_standard_row(line, width) for line in lines[start:])
    try:
        content = arff.load(iter(lines))
    except arff.ArffException as error:
        raise DataError(f"it is not valid ARFF: {_describe(error, lines)}") from None
    except (ValueError, IndexError) as error:
        raise DataError(f"it is not valid ARFF: {error}. Check its declarations.") from None
    if not content["data"]:
        raise DataError("it has no data rows below @data. Export the table again.")
    cells = pd.DataFrame(
        [["" if value is None else tidy(str(value)) for value in row] for row in content["data"]],
        index=[n for n, line in enumerate(lines, 1) if n > start and line and line[0] != "%"],
        columns=[tidy(name) for name, _ in content["attributes"]],
        dtype=object,
    )
    kinds = enumerate(kind for _, kind in content["attributes"])
    return cells, {index: isinstance(kind, list) for index, kind in kinds if kind != "STRING"}


def _standard_declaration(line: str) -> str:
    match = _ATTRIBUTE.fullmatch(line)
    if not match:
        return " ".join(line.split())
    name, kind = match.groups()
    # The reader rejects a range after the type, knows no dates, and truncates "integer" values.
    if kind.lower().startswith(("integer", "real", "numeric")):
        kind = "numeric"
    elif kind.lower().startswith(("date", "string")):
        kind = "string"
    elif "}" in kind:
        kind = kind[: kind.rindex("}") + 1]
    return f"@attribute {name} {kind}"


def _standard_row(line: str, width: int) -> str:
    """Weka also takes spaces between values, and a comma, a weight or a comment after them."""
    if line[:1] in "%" or (line.count(",") == width - 1 and not {"%", "{"} & set(line)):
        return line
    line = _WEIGHT.sub("", _COMMENT.sub(lambda match: match[1] or "", line).rstrip())
    values = _VALUE.findall(line)
    return ",".join(values) if len(values) == width and line[0] != "{" else line


def _describe(error: arff.ArffException, lines: list[str]) -> str:
    # The reader's own messages break on a value that contains a per cent sign.
    cause = {
        arff.BadNominalValue: "a value is not among those that its attribute declares",
        arff.BadNumericalValue: "a numeric attribute has a value that is not a number",
        arff.BadDataFormat: "the row does not have one value for each attribute",
        arff.BadAttributeType: "the type is not numeric, string, date or a list in braces",
        arff.BadAttributeName: "two attributes have one name",
    }.get(type(error), "expected @relation, then @attribute lines, then @data and the rows")
    line = min(max(error.line, 1), len(lines))
    return f"line {line} ({lines[line - 1][:60]!r}): {cause}. Correct that line."
