"""The kinds of instance that a run has covered, told from declarations and numbers."""

from collections.abc import Iterator

from rsvm_sym.check.instances.space import Space
from rsvm_sym.numbers.instance import Instance


def kinds(space: Space, instance: Instance) -> Iterator[str]:
    """The kinds that the instance is of, each at most once."""
    for structure in space.structures:
        yield from structure.kinds(instance)
    for matrix in space.matrices[:1]:
        rows = instance.values[matrix].astype(float)
        if len({row.tobytes() for row in rows}) < len(rows):
            yield f"duplicate rows in {matrix.name}"
        if len(rows) < rows.shape[1]:
            yield "{} < {}".format(*(getattr(size, "name", size) for size in matrix.shape))
    for symbol in space.symbols:
        entries = instance.values[symbol].flat
        if not len(entries):
            yield f"{symbol.name} empty"
        elif symbol.declaration.classes:
            continue
        elif symbol.declaration.lower == 0 and not all(entries):
            yield f"a zero in {symbol.name}" if symbol.shape else f"{symbol.name} = 0"
        elif symbol.role == "variable" and symbol.shape and not any(entries):
            yield f"{symbol.name} = 0"
