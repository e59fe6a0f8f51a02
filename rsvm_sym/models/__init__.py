"""Each problem of the two papers, stated once."""

from rsvm_sym.models import robust, variance

__all__ = ["robust", "variance"]
