"""Trains the handwriting reader that ships in the package."""
