"""The `crowdproof` command. Each subcommand is a thin layer over one Python function."""
