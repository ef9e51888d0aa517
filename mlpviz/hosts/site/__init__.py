"""A folder of static files that runs a session in each visitor's own browser. `build.py` writes it."""
