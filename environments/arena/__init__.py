"""An arena, in which voters compare two contestants at a time."""
