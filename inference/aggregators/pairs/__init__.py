"""Aggregators of votes. Users import them from `crowdproof.inference.ranking`."""
