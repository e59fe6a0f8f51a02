"""From a file's bytes to its text, and from a cell's text to the form in which cells compare."""

import re
import unicodedata
from pathlib import Path

from charset_normalizer import from_bytes

from rsvm_sym.errors import DataError, LimitError

LARGEST_FILE = 200 * 2**20
# Bytes cannot tell one single-byte encoding from another, so only the Western one is offered.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1252"]
_BINARY_FORMATS = {
    b"PK\x03\x04": "an Excel workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an old Excel workbook",
    b"\x1f\x8b": "a gzip archive",
    b"%PDF": "a PDF document",
    b"PAR1\x15": "a Parquet file",
}
_INVISIBLE = re.compile(
    r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u200e\u200f\u2060\ufeff]"
)


def read_text(path: Path, encoding: str | None, notes: list[str]) -> str:
    """Return the file's text with line feeds for line ends, noting a guessed encoding."""
    try:
        with path.open("rb") as stream:
            content = stream.read(LARGEST_FILE + 1)
    except OSError as error:
        raise DataError(f"cannot read it: {error.strerror}. Name a CSV or ARFF file.") from None
    if len(content) > LARGEST_FILE:
        raise LimitError(
            f"it is larger than the limit of {LARGEST_FILE >> 20} MB. Take a sample of its rows, "
            "or use rsvm_sym.estimators from Python."
        )
    for start, kind in _BINARY_FORMATS.items():
        if content.startswith(start):
            raise DataError(f"it is {kind}, not text. Unpack it or save it as CSV.")
    text = _decode(content, encoding, notes)
    text = text.replace("\r\n", "\n").replace("\r", "\n").translate({0: "", 0xFEFF: ""})
    if not (text := text.rstrip("\x1a")).strip():
        raise DataError("it is empty. Export the table again.")
    return text


def _decode(content: bytes, encoding: str | None, notes: list[str]) -> str:
    if encoding is None:
        fits = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False)
        # Most UTF-8 is valid Windows-1252 too, and the library may rank that higher.
        found = min(fits, key=lambda fit: fit.encoding == "cp1252", default=None)
        encoding = found.encoding if found else "utf_8"
        if encoding != "utf_8" and found and not found.bom and not content.isascii():
            notes.append(f"not UTF-8, so read as {encoding}; --encoding names another encoding")
    try:
        return content.decode(encoding)
    except LookupError:
        raise DataError(f"--encoding {encoding} is not known. Try utf-8 or cp1252.") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise DataError(
            f"line {line} is not {encoding} text. Save the file as UTF-8, or name its encoding "
            "with --encoding (cp1251, cp932, gbk, ...)."
        ) from None


def tidy(cell: str) -> str:
    """Return the cell without padding or invisible characters, its accents composed."""
    if cell.isascii() and cell.isprintable():
        return cell.strip()
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())


def fold(cell: str) -> str:
    """Return the form in which names compare: no letter case, width or final full stop."""
    folded = " ".join(unicodedata.normalize("NFKC", tidy(cell)).casefold().split())
    return folded.removesuffix(".") or folded


def listing(names: list[str], most: int = 12) -> str:
    """Quote the first few names for a message."""
    shown = ", ".join(repr(name[:40]) for name in names[:most])
    return shown + (f" and {len(names) - most} more" if len(names) > most else "")
