"""Leaderboards from votes between pairs."""
