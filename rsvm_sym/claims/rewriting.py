"""A claim with each of its formulas and problems rewritten, wherever it is mentioned."""

from abc import ABC, abstractmethod
from dataclasses import fields, replace
from functools import cache
from typing import Any

from rsvm_sym.claims.hints import Hint
from rsvm_sym.language.node import Node
from rsvm_sym.language.program import Program
from rsvm_sym.language.system import System


class Rewriting(ABC):
    def __init__(self) -> None:
        self.program = cache(self._program)

    @abstractmethod
    def _program(self, program: Program) -> Program: ...

    @abstractmethod
    def node(self, node: Node) -> Any: ...

    def fields_of(self, whole: Any) -> Any:
        parts = {part.name: self.within(getattr(whole, part.name)) for part in fields(whole)}
        return replace(whole, **parts)

    def within(self, value: Any) -> Any:
        """A part of a claim. A claim that a hint cites stays as it is."""
        match value:
            case Program():
                return self.program(value)
            case Node():
                return self.node(value)
            case dict():
                return {self.within(key): self.within(part) for key, part in value.items()}
            case tuple() if type(value) is tuple:
                return tuple(map(self.within, value))
            case Hint() | System():
                return self.fields_of(value)
        return value
