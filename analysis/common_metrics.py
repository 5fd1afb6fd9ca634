from .words import common_metrics

__all__ = ["common_metrics"]
