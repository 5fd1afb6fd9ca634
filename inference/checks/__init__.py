"""Attention checks, and machines that answer them."""
