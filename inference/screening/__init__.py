"""Careless-response indices, on arrays and on real response files."""

from .indices import evenodd, irv, longstring, mahalanobis
from .screen import Screening, screen

__all__ = ["Screening", "evenodd", "irv", "longstring", "mahalanobis", "screen"]
