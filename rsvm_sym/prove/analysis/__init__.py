"""The slow tactics, for sums, norms, exponentials and logarithms. None of it is trusted."""
