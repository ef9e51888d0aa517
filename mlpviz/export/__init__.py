"""Runs and sweeps as files for other programs."""
