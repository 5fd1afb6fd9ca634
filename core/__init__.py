"""The engine: a Mesa model on a SimPy clock, random streams, settings, kinds and traces."""
