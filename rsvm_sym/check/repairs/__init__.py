"""Small changes that make a refuted claim true."""
