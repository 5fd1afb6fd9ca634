"""The labeling market of Tahmasebian et al. 2020."""

from .environment import Labeling

__all__ = ["Labeling"]
