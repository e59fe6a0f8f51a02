"""Table 4 as printed in Katsumata and Takeda, "Robust Cost Sensitive Support Vector Machine"."""

import pandas as pd

from rsvm_sym.experiments.methods import PAPER_METHODS

# FM and GM for each of PAPER_METHODS in turn.
_TABLE = {
    "breast-cancer": (96.69, 96.69, 97.95, 97.96, 97.97, 97.98, 98.18, 98.19, 97.83, 97.85),
    "hepatitis1": (68.14, 69.8, 78.58, 78.58, 79.04, 79.14, 81.20, 81.22, 80.4, 80.45),
    "glass7": (87.21, 87.57, 90.91, 91.13, 89.96, 90.11, 90.15, 90.32, 90.91, 91.13),
    "segment1": (99.6, 99.6, 99.7, 99.7, 99.87, 99.87, 99.85, 99.85, 99.75, 99.75),
    "ecoli": (75.61, 77.33, 90.58, 90.58, 90.63, 90.69, 90.63, 90.69, 91.16, 91.21),
    "arrhythmia6": (69.35, 72.19, 76.28, 77.28, 73.44, 75.62, 73.47, 73.61, 86.51, 86.73),
    "soybean15": (100, 100, 100, 100, 100, 100, 100, 100, 99.92, 99.92),
    "sick2": (78.14, 79.93, 90.75, 90.88, 89.94, 90.11, 90.14, 90.29, 90.90, 91.01),
    "oil-spill": (70.45, 73.41, 78.79, 79.91, 77.97, 78.48, 80.4, 80.61, 83.60, 83.68),
    "car4": (90.2, 90.37, 92.1, 92.12, 99.06, 99.06, 99.12, 99.13, 99.12, 99.13),
    "yeast5": (0, 0, 0, 0, 84.97, 85.02, 85.16, 85.22, 84.61, 84.65),
    "hypothyroid3": (81.99, 83.29, 93.8, 93.92, 96.7, 96.7, 96.90, 96.90, 96.8, 96.8),
    "abalone19": (0, 0, 0, 0, 79.93, 79.93, 79.35, 79.44, 78.84, 79.16),
}


def printed(measure: str) -> pd.DataFrame:
    """Return the printed "fm" or "gm", with data sets down and methods across."""
    rows = {name: row[("fm", "gm").index(measure) :: 2] for name, row in _TABLE.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=list(PAPER_METHODS), dtype=float)
