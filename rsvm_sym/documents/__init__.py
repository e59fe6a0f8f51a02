"""Reading the claims of a typeset document: load, parse, give meaning, find claims, check."""
