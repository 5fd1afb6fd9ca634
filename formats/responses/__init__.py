"""Files of survey responses."""
