"""Experiments, and runs of them."""
