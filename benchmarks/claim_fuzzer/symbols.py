"""The names that a claim may use. Each has one shape and one declaration in every claim."""

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Symbol:
    """`maker` is the toolkit's constructor, or None for data that the toolkit declares itself."""

    shape: tuple[str, ...] = ()
    maker: str | None = "data"
    nonneg: bool = False
    positive: bool = False
    at_least: int | None = None
    at_most: int | None = None
    above: int | None = None
    below: int | None = None
    values: tuple[int, ...] | None = None
    symmetric: bool = False
    psd: bool = False
    pd: bool = False
    classes: str | None = None

    @property
    def is_symmetric(self) -> bool:
        return self.symmetric or self.psd or self.pd

    def allows(self, entry: Fraction | float) -> bool:
        """Whether one entry meets the declaration. It leaves out matrices and `classes`."""
        if self.values is not None:
            return entry in self.values
        if self.maker == "exponent":
            return entry >= 1
        if self.above is not None and self.below is not None:
            return self.above < entry < self.below
        if self.at_most is not None and entry > self.at_most:
            return False
        if self.at_least is not None:
            return entry >= self.at_least
        return entry > 0 if self.positive else entry >= 0 or not self.nonneg


SYMBOLS = {
    "s": Symbol(),
    "t": Symbol(),
    "r": Symbol(nonneg=True),
    "c": Symbol(positive=True),
    "h": Symbol(at_least=1),
    "rho": Symbol(above=-1, below=1),
    "theta": Symbol(nonneg=True, at_most=1),
    "o": Symbol(values=(0, 1, 2)),
    "q": Symbol(maker="exponent"),
    "u": Symbol(("n",)),
    "v": Symbol(("n",)),
    "g": Symbol(("n",), nonneg=True),
    "a": Symbol(("m",)),
    "b": Symbol(("m",), positive=True),
    "y": Symbol(("m",), values=(-1, 1)),
    "x": Symbol(("m", "n")),
    "gram": Symbol(("n", "n"), psd=True),
    "sq": Symbol(("n", "n")),
    "sym": Symbol(("n", "n"), symmetric=True),
    "pd": Symbol(("n", "n"), pd=True),
    "gap": Symbol(("n - 1",)),
    "path": Symbol(("n + 1",)),
    "joined": Symbol(("m + n",)),
    "label": Symbol(("m",), maker="labels", classes="n"),
    "z": Symbol(maker="variable"),
    "eta": Symbol(maker="variable"),
    "lam": Symbol(maker="variable"),
    "w": Symbol(("n",), maker="variable"),
    "xi": Symbol(("m",), maker="variable"),
    "share": Symbol(("n",), maker="variable", nonneg=True),
    "rect": Symbol(("m", "n"), maker="variable"),
    "mat": Symbol(("n", "n"), maker="variable", symmetric=True),
    "cov": Symbol(("n", "n"), maker="variable", psd=True),
    "f_slopes": Symbol(("f_pieces", "n"), maker=None),
    "f_offsets": Symbol(("f_pieces",), maker=None),
    "f_curvature": Symbol(maker=None, nonneg=True),
    "smooth_slopes": Symbol(("smooth_pieces", "n"), maker=None),
    "smooth_offsets": Symbol(("smooth_pieces",), maker=None),
    "smooth_width": Symbol(maker=None, nonneg=True),
    "smooth_tilt": Symbol(("n",), maker=None),
    "smooth_level": Symbol(maker=None),
    "hull_points": Symbol(("hull_corners", "n"), maker=None),
}
VARIABLES = frozenset(name for name, symbol in SYMBOLS.items() if symbol.maker == "variable")
SIZES = ("m", "n", "f_pieces", "hull_corners", "smooth_pieces")
# The sizes that follow from others: those that each adds up, and a number. None is below 0.
EXTENTS = {"n - 1": ("n", -1), "n - 2": ("n", -2), "n + 1": ("n", 1), "m + n": ("m", "n", 0)}

# An index and its range. The toolkit knows `k_m` as "k" too, so that a resizing can confuse them.
INDICES = {"i": "m", "j": "m", "k": "n", "l": "n", "k_m": "m", "k1": "n - 1", "k2": "n - 2"}

# The convex function `f`, the convex set `hull` and a user's atom, with the data that each needs.
TABLES = {"f": ("f_slopes", "f_offsets", "f_curvature"), "hull": ("hull_points",), "cosh": ()}
# A function that is (c + r)-smooth and r-strongly convex, and its gradient.
TABLES["smooth"] = ("c", "r", *(name for name in SYMBOLS if name.startswith("smooth_")))
TABLES["slope"] = ("smooth", *TABLES["smooth"])
