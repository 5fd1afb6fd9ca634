"""Careless-response indices, on arrays and on real response files."""

from ..workflows.screening import Screening, screen
from .detectors.careless.indices import evenodd, irv, longstring, mahalanobis

__all__ = ["Screening", "evenodd", "irv", "longstring", "mahalanobis", "screen"]
