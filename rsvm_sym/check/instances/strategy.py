"""A Hypothesis strategy for the data of a problem, for users' own property tests."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from rsvm_sym.check.instances.declarations import meets_declaration
from rsvm_sym.check.instances.random_instances import (
    SIGNED,
    size_table,
    table_of,
)
from rsvm_sym.check.instances.space import Space
from rsvm_sym.check.problems.tested_problem import tested_problem
from rsvm_sym.errors import ModelError
from rsvm_sym.language.program import Program
from rsvm_sym.language.symbols import Symbol
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.matrix_functions import mirrored


def instances(program: Program) -> st.SearchStrategy[dict[str, Any]]:
    """Keyword arguments for `solve`: float arrays that shrink to small sizes and round numbers."""
    for symbol in program.data:
        if symbol.role == "optimal":
            raise ModelError(
                f"the data include {symbol}, the optimum of another problem, which cannot be "
                "drawn. Draw instances of that problem, and solve it first."
            )
    space = Space(
        program.data, (*program.parts, *program.multipliers), tested_problem(program).defined
    )
    hidden = [size for size in space.sizes if all(size not in s.shape for s in space.symbols)]

    @st.composite
    def problem_data(draw: Any) -> dict[str, Any]:
        sizes = {size: draw(st.sampled_from(size_table(space, size))) for size in space.sizes}
        instance = Instance(space.fitted_sizes(sizes), {})
        style = draw(st.integers(0, len(SIGNED) - 1))
        for symbol in space.symbols:
            instance.values[symbol] = _array(draw, symbol, instance, style)
        instance = space.pinned(instance)
        assume(space.admits(instance))
        arrays = {s.name: value.astype(float) for s, value in instance.values.items()}
        scalars = {name: float(array) for name, array in arrays.items() if not array.ndim}
        return arrays | scalars | {size.name: instance.sizes[size] for size in hidden}

    return problem_data()


def _array(draw: Any, symbol: Symbol, sized: Instance, style: int) -> Any:
    shape, declared = sized.shape(symbol.shape), symbol.declaration
    count, table = math.prod(shape), table_of(declared, style)
    table = range(sized.size(declared.classes)) if declared.classes else table
    entries = st.lists(st.sampled_from(table), min_size=count, max_size=count)
    array = np.array(draw(entries), dtype=object).reshape(shape)
    if declared.psd and declared.values is None:
        array = array @ array.swapaxes(-1, -2) + declared.pd * np.eye(shape[-1], dtype=int)
    elif declared.is_symmetric:
        array = mirrored(array)
    assume(meets_declaration(symbol, array))
    return array
