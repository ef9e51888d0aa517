"""Lessons: the Markdown files in this folder, and the code that reads and checks them."""
