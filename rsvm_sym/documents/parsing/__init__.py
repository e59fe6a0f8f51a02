"""From the LaTeX of one formula to trees that leave the meaning of its symbols open."""
