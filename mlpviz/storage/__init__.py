"""Runs as files."""

EXTENSION = ".mlpviz"
