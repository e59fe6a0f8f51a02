"""Each problem of the two papers, stated once."""
