"""The JSON form of a certificate. Every rational is a string, so that no reader rounds it."""

import json
import os
import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, NoReturn

from rsvm_sym.errors import DataError, LimitError
from rsvm_sym.files import write_atomically
from rsvm_sym.json_files import MAX_BYTES, read_json
from rsvm_sym.solve.conic import Cone
from rsvm_sym.solve.exact.program import (
    MAX_DIGITS,
    MAX_SIZE,
    Entry,
    RationalProgram,
    TooLargeError,
    Vector,
)

__all__ = ["FORMAT", "MAX_BYTES", "read", "write"]

# Format 2 adds the semidefinite cone. A certificate without one is written in format 1.
FORMAT = 2

_RATIONAL = re.compile(r"(-?[0-9]+)(?:/([0-9]+))?")
_FIELDS = {
    "bounded": ("lower", "upper", "primal", "dual", "tangent"),
    "infeasible": ("primal", "ray"),
    "unbounded": ("primal", "ray"),
}


def write(path: str | os.PathLike[str], fields: Mapping[str, Any]) -> None:
    """Save the fields of a certificate, one to a line."""
    program = fields["program"]
    cones = [
        {key: value for key, value in cone._asdict().items() if value is not None}
        for cone in program.cones
    ]
    names = ("description", "status", "maximise", *_FIELDS[fields["status"]])
    number = _format_of(program)
    lines = [f'  "format": {number}', *(f'  "{name}": {_dump(fields[name])}' for name in names)]
    parts = {**vars(program), "cones": cones}
    inner = ",\n".join(f'    "{name}": {_dump(value)}' for name, value in parts.items())
    text = "{\n" + ",\n".join(lines) + ',\n  "program": {\n' + inner + "\n  }\n}\n"
    if len(text) > MAX_BYTES:
        raise _too_many_bytes()
    write_atomically(path, text)


def read(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The fields of a saved certificate, well typed but not yet verified."""
    try:
        document = read_json(path)
    except LimitError:
        raise _too_many_bytes() from None
    return fields_of(document)


def fields_of(document: Any) -> dict[str, Any]:
    """`read`, for a file that has been parsed."""
    if not isinstance(document, dict) or "format" not in document or "program" not in document:
        raise DataError('it is JSON, but not an object with a "format" and a "program"')
    if not 1 <= _typed(document["format"], int, "format") <= FORMAT:
        raise DataError(
            f"it has format {document['format']} and this version reads formats 1 to {FORMAT}; "
            "a newer rsvm-sym may read it"
        )
    status = _typed(document.get("status"), str, "status")
    if status not in _FIELDS:
        raise DataError("status must be bounded, infeasible or unbounded")
    fields = {
        "status": status,
        "maximise": _typed(document.get("maximise"), bool, "maximise"),
        "description": _typed(document.get("description", ""), str, "description"),
        "program": _program(_typed(document["program"], dict, "program")),
    }
    if document["format"] != (needed := _format_of(fields["program"])):
        raise DataError(f"it has format {document['format']}, but its cones are of format {needed}")
    for name in _FIELDS[status]:
        reader = _rational if name in ("lower", "upper") else _vector
        fields[name] = reader(document.get(name), name)
    return fields


def _format_of(program: RationalProgram) -> int:
    return FORMAT if any(cone.kind == "psd" for cone in program.cones) else 1


def _dump(value: Any) -> str:
    return json.dumps(value, default=_spelled)


def _spelled(value: Fraction) -> str:
    # Decimal is exact on integers, and is not held to the interpreter's cap on digits.
    parts = [value.numerator] + ([value.denominator] if value.denominator != 1 else [])
    words = [str(Decimal(part)) for part in parts]
    if any(len(word.lstrip("-")) > MAX_DIGITS for word in words):
        raise _too_many_digits("the certificate")
    return "/".join(words)


def _program(fields: dict[str, Any]) -> RationalProgram:
    return RationalProgram(
        q=_vector(fields.get("q"), "q"),
        b=_vector(fields.get("b"), "b"),
        constant=_rational(fields.get("constant"), "constant"),
        cones=tuple(_cone(cone) for cone in _list(fields.get("cones"), "cones", MAX_SIZE)),
        P=_entries(fields.get("P"), "P"),
        A=_entries(fields.get("A"), "A"),
    )


def _cone(value: Any) -> Cone:
    exponent = _typed(value, dict, "a cone").get("exponent")
    return Cone(
        _typed(value.get("kind"), str, "a cone's kind"),
        _typed(value.get("size"), int, "a cone's size"),
        None if exponent is None else _rational(exponent, "a cone's exponent"),
    )


def _entries(value: Any, name: str) -> tuple[Entry, ...]:
    entries = []
    for k, entry in enumerate(_list(value, name, MAX_SIZE**2)):
        place = f"{name}[{k}]"
        if type(entry) is not list or [type(part) for part in entry[:-1]] != [int, int]:
            _refuse(entry, place, '[row, column, "value"]')
        entries.append((entry[0], entry[1], _rational(entry[2], place)))
    return tuple(entries)


def _vector(value: Any, name: str) -> Vector:
    return tuple(_rational(v, f"{name}[{k}]") for k, v in enumerate(_list(value, name, MAX_SIZE)))


def _rational(value: Any, place: str) -> Fraction:
    if type(value) is int:
        return Fraction(value)
    match = _RATIONAL.fullmatch(value) if isinstance(value, str) else None
    if match is None:
        _refuse(value, place, 'an integer or a fraction in quotes, such as "-2/3"')
    words = match.groups("1")
    if any(len(word.lstrip("-")) > MAX_DIGITS for word in words):
        raise _too_many_digits(place)
    numerator, denominator = (int(Decimal(word)) for word in words)
    if denominator == 0:
        raise DataError(f"{place} divides by zero")
    return Fraction(numerator, denominator)


def _list(value: Any, name: str, most: int) -> list[Any]:
    if len(_typed(value, list, name)) > most:
        raise TooLargeError(
            f"{name} has {len(value)} items and the limit is {most}. Certify a smaller instance."
        )
    return value


def _typed(value: Any, kind: type, place: str) -> Any:
    if type(value) is not kind:
        names = {int: "an integer", str: "text", bool: "true or false", list: "a list"}
        _refuse(value, place, names.get(kind, "an object"))
    return value


def _refuse(value: Any, place: str, wanted: str) -> NoReturn:
    found = {type(None): "missing", list: "another list", dict: "an object"}.get(type(value))
    raise DataError(f"{place} must be {wanted}, but is {found or json.dumps(value)[:40]}")


def _too_many_bytes() -> TooLargeError:
    return TooLargeError(
        f"a certificate's file is limited to {MAX_BYTES // 2**20} MiB. Certify a smaller instance."
    )


def _too_many_digits(place: str) -> TooLargeError:
    return TooLargeError(
        f"{place} has a number of over {MAX_DIGITS} digits. Certify data with fewer digits."
    )
