"""FM and GM from confusion counts, for a whole grid of classifiers at once."""

import numpy as np

# The paper defines its measures from precision and recall; its numbers fit the first reading.
READINGS = {"specificity": "sensitivity and specificity", "precision": "precision and recall"}


def measures(
    true_positives: np.ndarray, false_positives: np.ndarray, y: np.ndarray, reading: str
) -> tuple[np.ndarray, np.ndarray]:
    """Return FM = 2PR/(P + R) and GM = √(PR), in per cent, of predictions for the labels `y`.

    R is the recall (sensitivity). P is the specificity or the precision, as `reading` says.
    Both measures are 0 when no positive is found, and NaN where a count is.
    """
    recall = true_positives / y.sum()
    if reading == "specificity":
        partner = 1 - false_positives / (~y).sum()
    else:
        partner = true_positives / np.maximum(true_positives + false_positives, 1)
    product, total = partner * recall, partner + recall
    return 200 * product / np.where(total == 0, 1, total), 100 * np.sqrt(product)
