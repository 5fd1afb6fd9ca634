"""Surveys with attention checks, on a marketplace (Pei et al. 2020)."""

from .environment import Survey

__all__ = ["Survey"]
