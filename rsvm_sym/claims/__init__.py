"""What can be claimed, and verdicts, as plain values."""

from rsvm_sym.claims.argument_text import argument_html, argument_text
from rsvm_sym.claims.claim import Claim
from rsvm_sym.claims.statement import statement_latex, statement_text
from rsvm_sym.claims.verdict import Proof, Verdict
from rsvm_sym.claims.verdict_text import verdict_text as _verdict_text
from rsvm_sym.language.methods import attach

# The printers import the classes that they print, so they are attached here.
attach(
    Claim,
    __repr__=statement_text,
    _repr_latex_=lambda self: f"$\\displaystyle {statement_latex(self)}$",
)
attach(Verdict, __repr__=_verdict_text)
attach(
    Proof,
    __str__=lambda self: argument_text(self) if self.argument else repr(self),
    _repr_html_=lambda self: argument_html(self) if self.argument else None,
)
