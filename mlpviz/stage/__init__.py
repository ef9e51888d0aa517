"""Runs as frames for a browser. web/ holds the modules that paint them. Nothing here knows its host."""
