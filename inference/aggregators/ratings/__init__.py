"""Aggregators of ratings. Users import them from `crowdproof.inference.ratings`."""
