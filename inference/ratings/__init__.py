"""Inference from ratings and numbers."""
