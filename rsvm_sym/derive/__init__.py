"""The robust counterpart, Lagrangian, KKT system and dual of a problem."""
