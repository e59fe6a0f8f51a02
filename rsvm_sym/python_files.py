"""Running a user's Python file as an import, and listing the values that it holds.

Importing this module loads neither the language nor a solver.
"""

from __future__ import annotations

import hashlib
import importlib
import importlib.machinery
import importlib.util
import inspect
import os
import sys
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from rsvm_sym.errors import DataError, Error

if TYPE_CHECKING:
    pass


_PACKAGE = Path(__file__).resolve().parent
_CONTAINERS = (list, tuple, dict, set, frozenset)
# For each folder, its modules, which are in sys.modules only while a file of that folder is in use.
_shelved: dict[Path, dict[str, ModuleType]] = {}
loaded_files: dict[Path, ModuleType] = {}


def built_in_checks() -> Path:
    """The papers' claims: inside the package in a wheel, and beside it in a checkout."""
    bundled = _PACKAGE / "_bundled" / "paper_checks"
    return bundled if bundled.is_dir() else _PACKAGE.parent / "paper_checks"


def _import_root(file: Path) -> Path:
    """The folder from which the file is imported: above its packages, if it is in any."""
    return next((f for f in file.parents if not (f / "__init__.py").is_file()), file.parent)


def _lives_in(module: ModuleType | None, folders: set[Path]) -> bool:
    # A plain getattr would load a lazy module.
    spec = inspect.getattr_static(module, "__spec__", None)
    places = [*(spec.submodule_search_locations or [spec.origin])] if spec else []
    return any(place and Path(place).parent in folders for place in places)


@contextmanager
def beside(file: Path, *, first: bool = True) -> Iterator[None]:
    """Make the file's folder importable, apart from the modules of every other claim folder.

    Unless `first`, installed packages take precedence over the folder's files.
    """
    root = _import_root(file)
    folders = list(dict.fromkeys([str(file.parent), str(root)]))
    shelf, before = _shelved.setdefault(file.parent, {}), set(sys.modules)
    sys.modules.update({name: module for name, module in shelf.items() if name not in before})
    sys.path[:] = [*folders, *sys.path] if first else [*sys.path, *folders]
    try:
        yield
    finally:
        added = set(sys.modules) - before
        local = {
            n for n in added if "." not in n and _lives_in(sys.modules[n], {file.parent, root})
        }
        shelf.update({n: sys.modules.pop(n) for n in added if n.partition(".")[0] in local})
        for folder in folders:
            if folder in sys.path:
                sys.path.remove(folder)


def _importable_name(file: Path) -> str | None:
    """The name under which the file's neighbours import it, unless that names something else."""
    root = _import_root(file)
    parts = file.relative_to(root).with_suffix("").parts
    if any("." in part for part in parts):
        return None
    if parts[0] in sys.modules:
        return ".".join(parts) if _lives_in(sys.modules[parts[0]], {root}) else None
    spec = importlib.machinery.PathFinder.find_spec(parts[0])
    found = Path(spec.origin) if spec and spec.origin else None
    expected = file if len(parts) == 1 else root / parts[0] / "__init__.py"
    return (
        ".".join(parts) if found == expected and parts[0] not in sys.stdlib_module_names else None
    )


def _execute(file: Path) -> ModuleType:
    if name := _importable_name(file):
        return importlib.import_module(name)
    name = f"_claims_{hashlib.sha256(os.fsencode(file)).hexdigest()[:12]}"
    loader = importlib.machinery.SourceFileLoader(name, str(file))
    spec = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def describe_failure(error: BaseException, file: Path | None = None) -> str:
    """The error in one line, after the line of `file` that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if Path(frame.filename) == file]
    message = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and Path(error.filename or "") == file:
        lines, message = [error.lineno], f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, SystemExit):
        message = 'it exits when imported. Put that code under `if __name__ == "__main__":`.'
    return f"line {lines[-1]}: {message}" if lines and lines[-1] else message


def load(path: Path) -> ModuleType:
    """Run a file once, as an import does. A failure is a `DataError` that gives the line."""
    file = path.resolve()
    if file not in loaded_files:
        # Loaded first, so that a file named like one of the language's imports cannot replace it.
        importlib.import_module("rsvm_sym.claims.claim")
        try:
            with beside(file):
                loaded_files[file] = _execute(file)
        except (Exception, SystemExit) as error:
            raise DataError(describe_failure(error, file)) from error
    return loaded_files[file]


def source_files(path: Path) -> list[Path]:
    """A file that has been loaded, and the modules of its folder that were imported with it."""
    file = path.resolve()
    others = (getattr(module, "__file__", None) for module in _shelved[file.parent].values())
    return [file, *sorted({Path(other) for other in others if other} - {file})]


class Member(NamedTuple):
    """A value, the module-level variable that holds it, and the way to it: `claims[0]`."""

    value: Any
    variable: str
    label: str


def members(namespace: Mapping[str, Any], kind: type) -> list[Member]:
    """Each value of this kind once, in variables and nested lists, tuples, sets and dicts.

    A value that has a variable of its own goes by that name. No code of any other value is run,
    not even by `isinstance`, since that would wake a lazy object such as Django's settings.
    """
    variables = [(v, n, ()) for n, v in namespace.items() if not n.startswith("__")]
    named = {id(value) for value, *_ in variables}
    found, seen = [], set()
    pending: list[tuple[Any, str, tuple[Any, ...]]] = [*reversed(variables)]
    while pending:
        value, variable, keys = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if issubclass(type(value), kind):
            found.append(Member(value, variable, variable + "".join(f"[{key}]" for key in keys)))
            continue
        pending += [
            (item, variable, (*keys, key))
            for key, item in _entries(value, kind)
            if issubclass(type(item), (kind, *_CONTAINERS)) and id(item) not in named
        ][::-1]
    return found


def _entries(value: Any, kind: type) -> Iterable[tuple[Any, Any]]:
    """The keys and items that a container stores, read past the methods of a subclass."""
    base: Any = next((base for base in _CONTAINERS if issubclass(type(value), base)), None)
    if base is dict:
        return dict.items(value)
    items = base.__iter__(value) if base else ()
    if base in (set, frozenset):
        items = sorted((item for item in items if issubclass(type(item), kind)), key=repr)
    return enumerate(items)
