"""Operations that are only notation for others."""

from functools import cached_property

from rsvm_sym.language.expression import Expression


class Shorthand(Expression):
    """An expression that prints by its `args`, and otherwise is its `body`.

    It is defined wherever its `args` are.
    """

    @cached_property
    def body(self) -> Expression:
        return self._spelt_out()

    def _spelt_out(self) -> Expression:
        raise NotImplementedError

    def entry(self, index: Expression) -> Expression:
        return self.body[index]
