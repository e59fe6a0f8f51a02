"""From files to passages of prose and mathematics, with the macros expanded."""
