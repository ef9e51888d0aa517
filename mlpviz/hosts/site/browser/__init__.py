"""The part of the site's Python that runs in Pyodide."""
