"""From a file's bytes to its text, and from a cell's text to the form in which cells compare."""

import codecs
import re
import unicodedata
from pathlib import Path

from rsvm_sym.errors import DataError, LimitError

LARGEST_FILE = 200 * 2**20
# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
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
            too_large = path.stat().st_size > LARGEST_FILE
            content = b"" if too_large else stream.read(LARGEST_FILE + 1)
    except OSError as error:
        raise DataError(
            f"cannot read it: {error.strerror}. Name a CSV, TSV or ARFF file."
        ) from None
    if too_large or len(content) > LARGEST_FILE:
        raise LimitError(
            f"it is larger than the limit of {LARGEST_FILE >> 20} MB. Take a sample of its rows, "
            "or use rsvm_sym.estimators from Python."
        )
    for start, kind in _BINARY_FORMATS.items():
        if content.startswith(start):
            raise DataError(f"it is {kind}, not text. Unpack it or save it as CSV.")
    text = _decode(content, encoding, notes)
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").rstrip("\x1a\x00")
    if not text.strip():
        raise DataError("it is empty. Export the table again.")
    return text


def _decode(content: bytes, encoding: str | None, notes: list[str]) -> str:
    encoding = encoding or _evident_encoding(content)
    try:
        return content.decode(encoding or "utf-8")
    except LookupError:
        raise DataError(f"--encoding {encoding} is not known. Try utf-8 or cp1252.") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
    text = content.decode("cp1252", errors="replace")
    # Western text has lone accents; runs of them mean another alphabet, which bytes cannot name.
    if encoding or re.search(r"\ufffd|\x00|[^\x00-\x7f]{3}", text):
        raise DataError(
            f"line {line} is not {encoding or 'UTF-8 or Western Windows'} text. Save the file as "
            "UTF-8, or name its encoding with --encoding (cp1251, cp932, gbk, ...)."
        )
    notes.append("not UTF-8, so read as Windows-1252; --encoding names another encoding")
    return text


def _evident_encoding(content: bytes) -> str | None:
    for mark, name in _MARKS:
        if content.startswith(mark):
            return name
    head = content[:2000]
    for offset, name in ((1, "utf-16-le"), (0, "utf-16-be")):
        if head[offset::2].count(0) > len(head) / 4:
            return name
    return None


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
