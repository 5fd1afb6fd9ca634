"""Sizes past which input is refused. docs/reference/limits.md lists them for users."""

SCENARIO_BYTES = 1_000_000
YAML_DEPTH = 32
YAML_VALUES = 200_000  # counted with aliases expanded
EXTENDS_DEPTH = 16
TABLE_BYTES = 500_000_000
AGENTS = 10_000_000
YEARS = 1_000
TIMELINE_STEPS = 100_000
FITS = 1_000_000  # of one component in one run
CLASSES = 1_000
BATCH_TASKS = 50_000_000
BATCH_ANSWERS = 200_000_000
PER_DAY = 100_000_000  # tasks or arrivals
LIVE_HITS = 20_000_000
TASKS_PER_HIT = 10_000
