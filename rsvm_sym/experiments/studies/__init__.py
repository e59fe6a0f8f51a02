"""Studies of the questions that the two papers leave open."""
