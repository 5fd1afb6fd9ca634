"""Careless-response indices for the respondents of a survey."""
