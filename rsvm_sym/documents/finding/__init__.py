"""What a document claims: one file for each kind of claim."""
