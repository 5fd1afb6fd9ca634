"""The commands for real answers, as functions. Users import them from `crowdproof`."""
