"""Careless-response indices, on arrays and on real response files."""
