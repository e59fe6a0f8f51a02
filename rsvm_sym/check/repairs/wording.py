"""A repair in words."""

from rsvm_sym.claims.verdict import Repair
from rsvm_sym.language.printing.notation import TEXT
from rsvm_sym.language.printing.page import Page

_OUTCOMES = {
    "proved": "With that change the claim is proved.",
    "tested": "With that change the claim passes its tests, but it is only tested, not proved.",
}


def sentence(repair: Repair) -> str:
    """What to change, and on a second line what is then known."""
    page = Page(TEXT, [node for node in (repair.old, repair.new) if node is not None])
    old, new = (None if node is None else page.formula(node) for node in (repair.old, repair.new))
    if old is None:
        change = f"To {repair.place}, add {new}"
    elif new is None:
        change = f"From {repair.place}, drop {old}"
    else:
        change = f"In {repair.place}, write {new} in place of {old}"
    return f"{change} ({repair.kind}).\n{_OUTCOMES[repair.status]}"
