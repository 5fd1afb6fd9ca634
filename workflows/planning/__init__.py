"""The cheapest way to run a job that holds against a given threat."""

from .procedure import Plan, plan

__all__ = ["Plan", "plan"]
