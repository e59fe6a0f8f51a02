"""From a table's columns to the numbers that a classifier sees."""

import warnings

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


class _Indicators(OneHotEncoder):
    """A rare category that a training fold lacks is expected, and gets no indicator."""

    def transform(self, X: np.ndarray) -> np.ndarray:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Found unknown categories")
            return super().transform(X)


def make_preprocessor(features: pd.DataFrame) -> Pipeline:
    """Return an unfitted transformer for tables with these columns.

    Numeric columns get the median where missing and are standardised. Nominal ones get their
    most frequent category where missing and become 0/1 indicators, one in all for two
    categories. Constant features are dropped, so that they never count towards sparsity.
    """
    numeric = np.array([pd.api.types.is_numeric_dtype(kind) for kind in features.dtypes])
    numbers = make_pipeline(
        SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler()
    )
    indicators = make_pipeline(
        SimpleImputer(strategy="most_frequent", keep_empty_features=True),
        _Indicators(drop="if_binary", handle_unknown="ignore", sparse_output=False),
    )
    columns = ColumnTransformer([("numeric", numbers, numeric), ("nominal", indicators, ~numeric)])
    return Pipeline([("columns", columns), ("varying", VarianceThreshold())])
