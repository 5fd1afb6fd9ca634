"""What `stress` and `plan` found: the rule that they judge by, and their pages."""
