"""What all environments share: their settings, and a `World`, built up one job at a time."""
