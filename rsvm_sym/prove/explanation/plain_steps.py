"""What is printed when no argument can be made."""

from collections.abc import Sequence

from rsvm_sym.claims.argument import Display, Sentence, listed
from rsvm_sym.claims.verdict import Step
from rsvm_sym.language.conditions import forall
from rsvm_sym.prove.explanation.lines import capitalised


def plain_steps(steps: Sequence[Step]) -> tuple[Sentence, ...]:
    """The numbered steps as they are, for a proof whose argument could not be made."""
    shown, passages = list[Display](), []
    for step in steps:
        said = step.statement
        said = (
            said.partition("\n")[0].rstrip(".")
            if isinstance(said, str)
            else forall(said, *said.free_indices)
        )
        shown.append(Display([said]))
        sources = [", from ", *listed([shown[n - 1]] for n in step.uses)] * bool(step.uses)
        passages.append(Sentence(capitalised([step.reason, *sources]), [shown[-1]], ":"))
    return tuple(passages)
