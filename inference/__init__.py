"""Algorithms on arrays and frames, and the components that run them on the clock."""
