"""A museum whose question-answering guide retrains on its visitors' feedback."""

from .environment import Museum

__all__ = ["Museum"]
