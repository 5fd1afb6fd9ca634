"""Truth inference that holds against a hostile majority."""

from .method import Anchored

__all__ = ["Anchored"]
