"""Who in a real job's answers is suspect, and why."""
