"""Toy sets, digit sets and tables, each turned into one Dataset type."""
