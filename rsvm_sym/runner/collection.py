"""Claim files under a path, and the claims that each makes.

Importing this module loads neither the language nor a solver.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rsvm_sym.errors import DataError
from rsvm_sym.python_files import Member, load, members

if TYPE_CHECKING:
    from rsvm_sym.claims.claim import Claim

DOCUMENTS = (".tex", ".md", ".rst", ".ipynb")
_SKIPPED_FOLDERS = {"__pycache__", "node_modules", "site-packages"}
_SKIPPED_FILES = {"conftest.py", "setup.py"}


def is_document(path: Path) -> bool:
    """Whether the path names a typeset document."""
    return path.suffix.lower() in DOCUMENTS and not os.path.isdir(path)


def claim_files(path: Path) -> list[Path]:
    """The file itself, or the Python files under a folder, in order of name."""
    if not os.path.exists(path):
        raise DataError(f"{path} does not exist. Name a Python file or a folder of them.")
    if not path.is_dir():
        if path.suffix != ".py":
            raise DataError(f"{path} is not a Python file. Name a .py file or a folder of them.")
        return [path]

    def unreadable(error: OSError) -> None:
        raise DataError(f"cannot read {error.filename}: {error.strerror}. Check its permissions.")

    found = []
    for folder, folders, names in os.walk(path, onerror=unreadable):
        folders[:] = sorted(name for name in folders if _is_walked(Path(folder, name)))
        found += [
            Path(folder, name)
            for name in sorted(names)
            if name.endswith(".py") and name[0] not in "_." and name not in _SKIPPED_FILES
        ]
    return found


def _is_walked(folder: Path) -> bool:
    environment = any(os.path.exists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))
    return not (folder.name.startswith(".") or folder.name in _SKIPPED_FOLDERS or environment)


def claims_made(namespace: Mapping[str, Any], file: Path) -> dict[str, Member]:
    """By id, the claims in the namespace that this file made. Imported ones are left out."""
    from rsvm_sym.claims.claim import Claim

    claims: dict[str, Member] = {}
    origin = file.resolve()
    for member in members(namespace, Claim):
        if member.value.origin == origin:
            identifier = member.value.name or member.label
            if identifier in claims:
                raise DataError(
                    f"{claims[identifier].label} and {member.label} both have the id "
                    f"{identifier!r}. Give each a name= of its own."
                )
            claims[identifier] = member
    return claims


def claims_in(path: Path) -> dict[str, Claim]:
    """By id, the claims that a file makes."""
    return {name: member.value for name, member in claims_made(vars(load(path)), path).items()}
