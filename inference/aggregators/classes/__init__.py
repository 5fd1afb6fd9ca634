"""Aggregators of class labels. Users import them from `crowdproof.inference.truth`."""
